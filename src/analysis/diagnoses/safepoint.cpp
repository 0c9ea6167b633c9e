#include <algorithm>
#include <set>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

std::string describe_stop(const PendingOperation& operation, std::span<const std::string> stopped) {
  if (operation.requester && !stopped.empty())
    return fmt::format("a handshake that {} asked for", quote_thread_name(stopped.front()));
  if (operation.name.empty())
    return operation.is_handshake ? "a handshake" : "a periodic safepoint";
  return fmt::format("a {} for VM operation {}", operation.is_handshake ? "handshake" : "safepoint",
                     operation.name);
}

}  // namespace

void diagnose_safepoint(const Summary& summary, std::vector<Diagnosis>& found) {
  // A healthy VM waits for a safepoint many times a second, for far less than this.
  constexpr double kLongSeconds = 0.2;
  const std::optional<PendingOperation>& operation = summary.symptoms.pending_operation;
  if (!operation ||
      (!operation->has_timed_out && operation->seconds.value_or(kLongSeconds) < kLongSeconds))
    return;
  const std::set<Address> running(operation->late_threads.begin(), operation->late_threads.end());
  std::vector<const JavaThread*> late;
  std::vector<std::string> stopped;
  for (const JavaThread& thread : summary.scene.threads) {
    if (thread.frames.empty()) continue;
    // The interpreter polls at every branch, so it is late only for want of a CPU.
    const bool can_be_late = operation->seconds || operation->has_timed_out ||
                             thread.frames.front().kind != FrameKind::interpreted;
    if (can_be_late && running.contains(thread.address)) {
      late.push_back(&thread);
    } else if (!operation->is_handshake || thread.address == operation->requester) {
      stopped.push_back(thread.name);
    }
  }
  if (late.empty()) return;
  const JavaThread& holder = *late.front();
  const std::string_view kind = operation->is_handshake ? "handshake" : "safepoint";
  const std::string stop = describe_stop(*operation, stopped);
  const std::string others =
      late.size() > 1 ? fmt::format(", as {}", counted(late.size() - 1, "other does", "others do"))
                      : "";
  std::string outcome = "is waiting for";
  if (operation->seconds) outcome = fmt::format("has waited {:.1f} s for", *operation->seconds);
  if (operation->has_timed_out) outcome = "timed out waiting for";
  const bool is_sure = operation->seconds || operation->has_timed_out;
  found.push_back(
      {.kind = DiagnosisKind::safepoint,
       .message = fmt::format("The VM {} {}. Thread {} has not stopped, and runs on{}{}{}.",
                              outcome, stop, quote_thread(holder), in_site(holder), others,
                              is_sure ? "" : "; the core does not show for how long"),
       .threads = std::move(stopped),
       .holder = holder.name,
       .title = fmt::format("{} holds up a {}", quote_thread(holder), kind),
       .cause = cause_at(fmt::format("stalled {}", kind), holder),
       .command = "threads",
       .waits = {"the VM", stop, quote_thread(holder) + in_site(holder)}});
}

const Diagnosis* find_safepoint_timeout(const CrashScene& scene,
                                        std::span<const Diagnosis> diagnoses) {
  const auto found = std::ranges::find(diagnoses, DiagnosisKind::safepoint, &Diagnosis::kind);
  const bool has_crashed = scene.crash && scene.crash->kind != CrashKind::killed;
  return has_crashed && found != diagnoses.end() ? &*found : nullptr;
}

}  // namespace vmcore
