#include "vmcore/analysis/summary.hpp"

#include <algorithm>

#include "analysis/crash/probe.hpp"
#include "analysis/diagnoses/symptoms.hpp"
#include "analysis/instances.hpp"
#include "analysis/thread_names.hpp"
#include "vmcore/analysis/threads.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

/// Adds the deadlocks that run through unmounted virtual threads, and those threads.
void add_virtual_deadlocks(const Runtime& runtime, unsigned jobs, Summary& summary,
                           Findings& findings) {
  const std::vector<HistogramRow>& rows = summary.histogram->rows;
  const auto row = std::ranges::find(rows, "java.lang.VirtualThread", [](const HistogramRow& each) {
    return each.java_class->name;
  });
  if (row == rows.end()) return;
  if (row->instances > kVirtualThreadsInSummary) {
    findings.add({FindingKind::virtual_threads_not_read, Severity::note, Address(),
                  fmt::format("{} were not searched for deadlocks; `threads --virtual` does that",
                              counted(row->instances, "virtual thread"))});
    return;
  }
  ThreadDump dump = dump_threads(runtime, {.with_virtual_threads = true}, jobs, findings);
  CrashScene& scene = summary.scene;
  for (Deadlock deadlock : dump.deadlocks) {
    const auto is_unmounted = [&](std::size_t index) {
      return dump.threads[index].is_virtual && dump.threads[index].carrier_id == 0;
    };
    if (std::ranges::none_of(deadlock.threads, is_unmounted)) continue;
    for (std::size_t& index : deadlock.threads) {
      const JavaThread& thread = dump.threads[index];
      const auto known = thread.is_virtual
                             ? scene.threads.end()
                             : std::ranges::find(scene.threads, thread.object, &JavaThread::object);
      index = known - scene.threads.begin();
      if (known == scene.threads.end()) {
        scene.threads.push_back(thread);
      } else {
        known->awaited = thread.awaited;
      }
    }
    scene.deadlocks.push_back(std::move(deadlock));
  }
  summary.with_virtual_threads = std::move(dump.threads);
}

Summary read_ending(const Runtime& runtime, unsigned jobs, Findings& findings) {
  Summary summary{&runtime.process(), runtime.vm(), read_crash_scene(runtime, jobs, findings)};
  findings.attempt("a pending safepoint", [&] { add_pending_operation(runtime, summary); });
  return summary;
}

void survey_vm(const Runtime& runtime, unsigned jobs, Summary& summary, Findings& findings) {
  findings.attempt("the command line",
                   [&] { summary.command_line = runtime.launch().command_line(); });
  findings.attempt("the flags", [&] {
    summary.max_heap_bytes = runtime.gc().max_heap_bytes();
    if (!runtime.has(Part::flags)) return;
    for (Setting& flag : runtime.flag_reader().flags()) {
      if (!std::holds_alternative<std::string>(flag.value))
        summary.numeric_flags.push_back(std::move(flag.name));
    }
    std::ranges::sort(summary.numeric_flags);
  });
  findings.attempt("the classes", [&] {
    summary.loaded_classes = std::ranges::count_if(runtime.classes(), &JavaClass::loaded);
  });
  findings.attempt("the heap", [&] {
    summary.gc_in_progress = runtime.gc().is_in_gc_pause();
    summary.gc = runtime.gc().gc_state();
    try {
      Census census = take_census(runtime, may_show_symptoms, jobs, findings);
      summary.histogram = std::move(census.histogram);
      add_virtual_deadlocks(runtime, jobs, summary, findings);
      add_heap_symptoms(runtime, census.instances, summary, findings);
    } catch (const InputError& refusal) {
      // Nothing is wrong with such a dump, and the rest of the summary stands.
      if (refusal.kind() != FindingKind::unsupported_collector) throw;
      findings.add({refusal.kind(), Severity::note, Address(), refusal.what()});
    }
  });
  if (runtime.has(Part::vitals)) {
    summary.symptoms.gauges = runtime.vitals().gauges(findings);
    summary.clock = runtime.vitals().clock();
    Findings().attempt("native memory", [&] { add_native_memory(runtime, jobs, summary); });
  }
}

void add_activity(const Runtime& runtime, Summary& summary) {
  summary.activity.operation = runtime.vitals().running_operation();
  for (const OwnedMutex& mutex : runtime.vitals().owned_mutexes())
    summary.activity.mutexes.push_back(
        {mutex.name, name_of_thread(runtime, summary.scene.threads, *mutex.owner)});
}

}  // namespace

Summary summarize(const Runtime& runtime, unsigned jobs, Findings& findings) {
  Summary summary = read_ending(runtime, jobs, findings);
  survey_vm(runtime, jobs, summary, findings);
  blame_heap(summary.scene, runtime, jobs);
  summary.scene.context = read_fault_context(runtime.process(), &runtime, summary.scene, findings);
  if (runtime.has(Part::vitals))
    probe(findings, "the VM's operation and mutexes", [&] { add_activity(runtime, summary); });
  return summary;
}

Summary summarize_to_sign(const Runtime& runtime, unsigned jobs, Findings& findings) {
  Summary summary = read_ending(runtime, jobs, findings);
  // Damage to the heap is for `verify` to report, and leaves the ending as it was read.
  Findings of_heap;
  if (summary.scene.is_ending_known && summary.was_running())
    survey_vm(runtime, jobs, summary, of_heap);
  return summary;
}

bool has_run_out_of_heap(const Summary& summary) {
  const std::optional<Crash>& crash = summary.scene.crash;
  const auto says = [&](std::string_view words) {
    return crash->message.find(words) != std::string::npos;
  };
  return crash && crash->kind == CrashKind::out_of_memory &&
         (says("Java heap space") || says("array size") || says("GC overhead limit"));
}

bool is_collecting_without_gain(const Summary& summary) {
  // The survivor spaces alone may keep a fifth of the heap from being used.
  constexpr double kFull = 0.75;
  return summary.gc && summary.gc->kind == GcKind::full && summary.histogram &&
         summary.max_heap_bytes &&
         static_cast<double>(summary.histogram->total.bytes) >=
             kFull * static_cast<double>(*summary.max_heap_bytes);
}

bool is_request_too_large(const Summary& summary) {
  // A list that cannot grow is a leak too, and fills a third of the heap by then.
  constexpr std::uint64_t kNearlyEmpty = 10;
  return has_run_out_of_heap(summary) && summary.histogram &&
         summary.histogram->total.bytes < summary.max_heap_bytes.value_or(0) / kNearlyEmpty;
}

void add_leak_suspect(Summary& summary, const std::function<const HeapGraph&()>& graph,
                      Findings& findings) {
  const std::optional<Crash>& crash = summary.scene.crash;
  const bool has_run_out = crash && crash->kind == CrashKind::out_of_memory && summary.histogram;
  if (!has_run_out && !is_collecting_without_gain(summary)) return;
  findings.attempt("the leak suspects", [&] {
    try {
      std::vector<Suspect> suspects = find_suspects(graph(), findings);
      findings.add_all(graph().findings());
      if (!suspects.empty()) summary.suspect = std::move(suspects.front());
    } catch (const std::bad_alloc&) {
      throw InputError(FindingKind::out_of_memory,
                       "this machine lacks the memory; run `leaks` on a larger one");
    }
  });
}

}  // namespace vmcore
