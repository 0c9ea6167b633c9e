
#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_jni_misuse(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  const std::optional<JniMisuse>& misuse = scene.causes.jni_misuse;
  if (!misuse) return;
  const std::string library = misuse->library.empty() ? "native code" : misuse->library;
  std::string message =
      fmt::format("JNI's {} was given {}, by {}{}.", misuse->function, misuse->argument,
                  misuse->caller.empty() ? "" : misuse->caller + " in ", library);
  if (!misuse->failed_lookup.empty())
    message += fmt::format(" The thread's last exception was a {}; `events` shows it.",
                           misuse->failed_lookup);
  found.push_back(
      of_crash(scene, {.kind = DiagnosisKind::jni_misuse,
                       .message = std::move(message),
                       .title = fmt::format("{} misused JNI's {}", library, misuse->function),
                       .cause = "misuse of " + misuse->function,
                       .command = "summary --all"}));
}

}  // namespace vmcore
