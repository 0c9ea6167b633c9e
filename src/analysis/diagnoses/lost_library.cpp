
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
  const std::string name = gone->path.substr(gone->path.rfind('/') + 1);
  const std::string library = name.empty() ? "a library" : "the library " + gone->path;
  found.push_back(of_crash(
      scene,
      {.kind = DiagnosisKind::library_unloaded,
       .message =
           gone->is_key_destructor
               ? fmt::format(
                     "An ending thread called the destructor of a pthread key in {}, which "
                     "had been unloaded. It must call pthread_key_delete before that, or be "
                     "linked with -z nodelete.",
                     library)
               : fmt::format(
                     "The thread called a function in {}, which had been unloaded. Something "
                     "kept a pointer to that function after dlclose.",
                     library),
       .title = fmt::format("{} was unloaded while in use", name.empty() ? "a library" : name),
       // Whether the core still has the name is chance.
       .cause = "unloaded library",
       .command = "threads --mixed",
       .is_site_a_bystander = true}));
  if (name.empty() && !gone->last_unloaded_by_vm.empty())
    found.back().message += fmt::format(" The VM had last unloaded {}.", gone->last_unloaded_by_vm);
}

}  // namespace vmcore
