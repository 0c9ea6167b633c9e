
#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_jni_misuse(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  const std::optional<JniMisuse>& misuse = scene.causes.jni_misuse;
  if (!misuse) return;
  const std::string library = misuse->library.empty() ? "native code" : misuse->library;
  const std::string caller = (misuse->caller.empty() ? "" : misuse->caller + " in ") + library;
  const bool is_known = !misuse->argument.empty();
  std::string message =
      is_known
          ? fmt::format("JNI's {} was given {}, by {}.", misuse->function, misuse->argument, caller)
          : fmt::format(
                "The crash is inside JNI's {}, called by {}. That nearly always means a bad "
                "argument or "
                "buffer, though the core no longer shows which; -Xcheck:jni may.",
                misuse->function, caller);
  if (!misuse->failed_lookup.empty())
    message += fmt::format(" The thread's last exception was a {}; `events` shows it.",
                           misuse->failed_lookup);
  found.push_back(
      of_crash(scene, {.kind = DiagnosisKind::jni_misuse,
                       .message = std::move(message),
                       .title = fmt::format("{} {}misused JNI's {}", library,
                                            is_known ? "" : "probably ", misuse->function),
                       .cause = "misuse of " + misuse->function,
                       .command = "summary --all"}));
}

}  // namespace vmcore
