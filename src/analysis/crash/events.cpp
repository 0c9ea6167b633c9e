#include "vmcore/analysis/crash/events.hpp"

#include "vmcore/model/thread.hpp"

namespace vmcore {

std::optional<std::string> VmEvents::thread_of(const VmEvent& event) const {
  if (!event.thread) return std::nullopt;
  const auto known = thread_names.find(event.thread);
  return known != thread_names.end() && !event.has_thread_ended ? known->second
                                                                : fmt::format("{}", event.thread);
}

VmEvents read_vm_events(const Runtime& runtime, unsigned jobs, Findings& findings) {
  VmEvents events{runtime.vitals().event_logs(findings)};
  if (events.logs.empty()) {
    findings.add(
        {FindingKind::missing_memory, Severity::inconclusive, Address(),
         "no event log was found; the VM ran with -XX:-LogEvents, or the core lacks them"});
  }
  Findings of_their_stacks;
  of_their_stacks.attempt("the threads", [&] {
    for (JavaThread& thread : runtime.threads().platform_threads({}, jobs, of_their_stacks))
      events.thread_names[thread.address] = std::move(thread.name);
    for (const OsThread& thread : runtime.process().threads) {
      const std::string name = runtime.native_names().vm_thread_name(thread);
      if (!name.empty())
        events.thread_names.emplace(runtime.native_names().vm_thread_record(thread), name);
    }
  });
  return events;
}

}  // namespace vmcore
