#include <algorithm>

#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_uncaught_exception(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  constexpr std::size_t kCharacters = 300;
  const std::optional<CxxException>& thrown = scene.causes.uncaught_exception;
  if (!thrown) return;
  const std::string type =
      thrown->type.empty() ? "C++ exception" : shorten(thrown->type, kCharacters);
  const Frame* site = library_site(*scene.crashed_thread());
  std::string what =
      thrown->what ? fmt::format(": \"{}\"", shorten(*thrown->what, kCharacters)) : "";
  std::ranges::replace(what, '\n', ' ');
  found.push_back(of_crash(
      scene,
      {.kind = DiagnosisKind::uncaught_exception,
       .message = fmt::format(
           "Nothing caught the {}{}{}. A C++ exception must not leave a native method or a thread.",
           type, site != nullptr ? " that was thrown by " + name_function(*site) : "", what),
       .title = fmt::format("a {} was not caught", type),
       .cause = "uncaught " + type,
       .command = "threads --mixed"}));
}

}  // namespace vmcore
