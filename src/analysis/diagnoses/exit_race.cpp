#include <algorithm>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_exit_race(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  const std::optional<ExitingThread>& exiting = scene.causes.exiting_thread;
  if (!exiting) return;
  const JavaThread& thread = *scene.crashed_thread();
  const bool is_pure_virtual = std::ranges::any_of(thread.frames, [](const Frame& frame) {
    return frame.native().symbol == "__cxa_pure_virtual";
  });
  const Frame* site = library_site(thread);
  const std::string place = site != nullptr ? " in " + name_function(*site) : "";
  found.push_back(of_crash(
      scene,
      {.kind = DiagnosisKind::exit_race,
       .message = fmt::format(
           "{} {}{} while {} ran exit(){}. That destroys static objects{}; stop such threads "
           "before the process exits.",
           quote_thread(thread), is_pure_virtual ? "made a pure virtual call" : "crashed", place,
           quote_thread_name(exiting->name),
           exiting->java_caller.empty() ? "" : " for " + quote_thread_name(exiting->java_caller),
           is_pure_virtual ? "" : ", which it may have been using"),
       .holder = exiting->name,
       .title = "a thread was still running while the process exited",
       .cause = "race with exit" + without_numbers(place),
       .command = "threads --mixed",
       .is_site_a_bystander = true}));
}

}  // namespace vmcore
