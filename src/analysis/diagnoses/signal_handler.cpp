#include <algorithm>

#include <csignal>
#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

Diagnosis describe_stolen_fault(const Crash& crash, const StolenFault& fault) {
  const std::string signal = signal_name(crash.signal->number);
  std::string culprit = fault.was_handled
                            ? "other code had replaced its handler"
                            : "other code had removed its handler or blocked the signal";
  if (fault.handler) culprit = name_function(*fault.handler) + " had replaced its handler";
  const std::string_view remedy =
      fault.is_in_python
          ? "Python's faulthandler does that: disable it, or enable it before the VM starts"
          : "Install other handlers before the VM starts, or preload libjsig.so";
  return {.kind = DiagnosisKind::signal_handler,
          .message = fmt::format("This {} is a {} that the VM would have handled, but {}. {}.",
                                 signal, fault.purpose, culprit, remedy),
          .title = fmt::format("the VM's handler of {} had been replaced", signal),
          .cause = fault.handler ? "VM's handler replaced by " +
                                       without_numbers(std::string(module_name(*fault.handler)))
                                 : "VM's handler replaced",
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
  const Frame& handler = below[-1];
  if (is_vm_library(module_name(handler))) return;
  const int number = *below->signal;
  const std::string which =
      number != 0 ? "the handler of " + signal_name(number) : "a signal handler";
  const bool may_be_of_fault =
      number == 0 || number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
  const Frame* site = library_site(*thread);
  found.push_back(of_crash(
      scene,
      {.kind = DiagnosisKind::signal_handler,
       .message = fmt::format(
           "The crash is in {}, {}{}. {}", which, name_function(handler),
           site != nullptr && site != &handler ? ", under which " + name_function(*site) + " failed"
                                               : "",
           may_be_of_fault ? "The frames below it show what the signal interrupted, which may have "
                             "faulted first."
                           : "The code that the signal interrupted has no part in it."),
       .title = which + " crashed",
       .command = "summary --all"}));
}

}  // namespace vmcore
