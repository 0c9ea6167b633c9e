#include <algorithm>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

Diagnosis describe_stolen_fault(const Crash& crash, const StolenFault& fault) {
  const std::string signal = signal_name(crash.signal->number);
  return {
      .kind = DiagnosisKind::signal_handler,
      .message = fmt::format(
          "This {} is a {} that the VM would have handled, but {}. Keep other code from installing "
          "a "
          "handler for it, as Python's faulthandler does, or preload libjsig.so.",
          signal, fault.purpose,
          fault.handler ? fmt::format("{} had replaced its handler", name_function(*fault.handler))
                        : "other code had removed its handler or blocked the signal"),
      .title = fmt::format("the VM's handler of {} had been replaced", signal),
      .cause = fault.handler ? "VM's handler replaced by " +
                                   without_numbers(std::string(module_name(*fault.handler)))
                             : "VM's handler removed",
      .command = "info",
      .is_site_a_bystander = true};
}

}  // namespace

void diagnose_signal_handler(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  if (scene.causes.stolen_fault) {
    found.push_back(
        of_crash(scene, describe_stolen_fault(*scene.crash, *scene.causes.stolen_fault)));
    return;
  }
  const JavaThread* thread = scene.crashed_thread();
  if (thread == nullptr || scene.crash->kind != CrashKind::signal) return;
  const auto below = std::ranges::find_if(
      thread->frames, [](const Frame& each) { return each.signal.has_value(); });
  if (below == thread->frames.end() || below == thread->frames.begin()) return;
  const std::string signal = *below->signal != 0 ? signal_name(*below->signal) : "a signal";
  const Frame* site = library_site(*thread);
  const Frame& handler = below[-1];
  found.push_back(of_crash(
      scene, {.kind = DiagnosisKind::signal_handler,
              .message = fmt::format("The crash is in the handler of {}, {}{}. The code that the "
                                     "signal interrupted has no part in it.",
                                     signal, name_function(handler),
                                     site != nullptr && site != &handler
                                         ? ", under which " + name_function(*site) + " failed"
                                         : ""),
              .title = fmt::format("the handler of {} crashed", signal),
              .command = "summary --all"}));
}

}  // namespace vmcore
