
#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_lost_library(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  if (const Module* library = scene.causes.rewritten_library) {
    const std::string name(library->name());
    found.push_back(of_crash(
        scene, {.kind = DiagnosisKind::library_replaced,
                .message = fmt::format(
                    "The library {} was overwritten while it was loaded: the addresses that "
                    "the loader had filled in are gone. Replace a library by renaming a new "
                    "one over it, and do not unpack it twice to one path.",
                    library->path),
                .title = fmt::format("{} was overwritten while in use", name),
                .cause = "overwritten library " + without_numbers(name),
                .command = "info",
                .is_site_a_bystander = true}));
  }
  const std::optional<UnloadedLibrary>& gone = scene.causes.unloaded_library;
  if (!gone) return;
  std::string path = gone->path;
  const std::string& logged = gone->last_unloaded_by_vm;
  if (path.ends_with("...") && logged.starts_with(path.substr(0, path.size() - 3))) path = logged;
  const std::string library = path.empty() ? "a library" : "the library " + path;
  std::string message =
      gone->is_key_destructor
          ? fmt::format(
                "An ending thread called the destructor of a pthread key in {}, which had been "
                "unloaded. It "
                "must call pthread_key_delete before that, or be linked with -z nodelete.",
                library)
          : fmt::format(
                "The thread went to code of {}, which had been unloaded. A thread of its own, or a "
                "pointer "
                "to one of its functions, has outlived it.",
                library);
  std::string title = fmt::format("{} was unloaded while in use",
                                  path.empty() ? library : path.substr(path.rfind('/') + 1));
  if (!gone->is_certain) {
    message =
        "The thread called a function in a hole between mappings, as is left when a library is "
        "unloaded or "
        "generated code is unmapped.";
    title = "code was probably unloaded while in use";
  }
  if (path.empty() && !logged.empty())
    message += fmt::format(" The VM had last unloaded {}.", logged);
  // Whether the core still has the name is chance.
  found.push_back(of_crash(scene, {.kind = DiagnosisKind::library_unloaded,
                                   .message = std::move(message),
                                   .title = std::move(title),
                                   .cause = "unloaded or unmapped code",
                                   .command = "threads --mixed",
                                   .is_site_a_bystander = true}));
}

}  // namespace vmcore
