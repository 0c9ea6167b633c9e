#include "analysis/verify/evidence.hpp"
#include "vmcore/model/parts/integrity.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {
namespace {

class ThreadChecker {
 public:
  ThreadChecker(Evidence& evidence, const JavaThread& thread)
      : evidence_(evidence), thread_(thread) {}

  void check() {
    evidence_.judge({"threads", Address(), Address(), thread_.object,
                     evidence_.types.id_of("java.lang.Thread"),
                     fmt::format("the VM's record of thread \"{}\"", thread_.name)});
    check_frames();
  }

  void check_frames() {
    for (const Frame& frame : thread_.frames) {
      for (const FrameValue& value : frame.locals) check_value(value, "local", frame);
      for (const FrameValue& value : frame.stack) check_value(value, "operand", frame);
      for (const FrameMonitor& monitor : frame.monitors)
        check_value(monitor.owner, "monitor", frame);
    }
  }

 private:
  /// Types are not checked: what a frame declares is only debug information.
  void check_value(const FrameValue& value, std::string_view noun, const Frame& frame) {
    for (const FrameValue& field : value.fields) check_value(field, "replaced field", frame);
    if (value.guessed || !value.object() || evidence_.starts.contains(value.object())) return;
    // A concurrent collector updates the constants of compiled code only when that is next entered.
    if (value.location == ValueLocation::constant && evidence_.heap != nullptr &&
        evidence_.heap->is_traced()) {
      return;
    }
    evidence_.judge({"threads", Address(), value.address, value.object(), TypeRules::kAnyObject,
                     fmt::format("{} {} of {} in thread \"{}\"", noun,
                                 value.name.empty() ? fmt::to_string(value.slot) : value.name,
                                 frame_name(frame), thread_.name)});
  }

  Evidence& evidence_;
  const JavaThread& thread_;
};

std::uint64_t check_unmounted(Evidence& evidence) {
  std::atomic<std::uint64_t> count = 0;
  Findings findings;
  evidence.runtime.integrity().for_each_unmounted_thread(
      evidence.jobs, findings, [&](const JavaThread& thread) {
        ++count;
        // One that is runnable may be halfway onto a carrier.
        if (thread.state != "RUNNABLE") ThreadChecker(evidence, thread).check_frames();
      });
  evidence.add("threads", findings);
  return count;
}

}  // namespace

std::uint64_t check_threads(Evidence& evidence) {
  Findings findings;
  const ThreadReader& reader = evidence.runtime.threads();
  const std::vector<JavaThread> threads =
      reader.platform_threads({.with_values = true}, evidence.jobs, findings);
  for (const JavaThread& thread : threads) ThreadChecker(evidence, thread).check();
  std::uint64_t unmounted = 0;
  if (evidence.heap != nullptr) {
    findings.attempt("the virtual threads", [&] { unmounted = check_unmounted(evidence); });
  }
  evidence.add("threads", findings);
  return threads.size() + unmounted;
}

}  // namespace vmcore
