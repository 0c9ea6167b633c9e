#include "vmcore/model/thread.hpp"

#include <algorithm>

#include "vmcore/base/text.hpp"

namespace vmcore {

void mark_awaited_monitors(JavaThread& thread) {
  if (!thread.waiting_for || thread.waiting_for->kind == WaitKind::park) return;
  const LockWait& wait = *thread.waiting_for;
  for (Frame& frame : thread.frames) {
    for (FrameMonitor& monitor : frame.monitors) {
      if (monitor.owner.eliminated || monitor.owner.object() != wait.object) continue;
      monitor.state = wait.kind == WaitKind::monitor_enter ? MonitorState::waiting_to_lock
                                                           : MonitorState::waiting_on;
    }
  }
}

void report_thread_damage(const JavaThread& thread, bool at_rest, const Findings& damage,
                          Findings& findings) {
  constexpr std::size_t kShownCharacters = 80;
  for (Finding& finding : damage.list()) {
    finding.message = thread.name.empty()
                          ? fmt::format("thread #{}: {}", thread.id, finding.message)
                          : fmt::format("thread \"{}\": {}", shorten(thread.name, kShownCharacters),
                                        finding.message);
    if (!at_rest) finding.severity = std::max(finding.severity, Severity::inconclusive);
    findings.add(std::move(finding));
  }
}

}  // namespace vmcore
