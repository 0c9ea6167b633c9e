
#include "analysis/diagnoses/diagnoses.hpp"
#include "analysis/diagnoses/words.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_mapped_file(const Summary& summary, std::vector<Diagnosis>& found) {
  const CrashScene& scene = summary.scene;
  const std::optional<MappedFileFault>& fault = scene.causes.mapped_file;
  if (!fault || scene.causes.rewritten_library != nullptr) return;
  const Module& file = *fault->file;
  // The VM's file of counters is named by its pid.
  const bool is_of_counters = file.path.find("/hsperfdata_") != std::string::npos;
  const std::string name = is_of_counters ? "hsperfdata" : std::string(file.name());
  const std::string_view fate = file.deleted ? "cut short or removed" : "cut short";
  const std::string_view remedy =
      is_of_counters ? "It holds the VM's counters; -XX:+PerfDisableSharedMem does without it."
                     : "To replace a file that is in use, rename a new one over it.";
  found.push_back(of_crash(
      scene,
      {.kind = DiagnosisKind::mapped_file,
       .message = fmt::format(
           "The mapped file {} has no byte at offset {}: it was {} while in use, or was never that "
           "long{}. {}",
           file.path, with_commas(fault->offset), fate,
           scene.crash->access == MemoryAccess::write ? ", or its disk is full" : "", remedy),
       .title = fmt::format("the mapped file {} is shorter than its mapping", name),
       .cause = "mapped file " + without_numbers(name),
       .command = "summary --all",
       .is_site_a_bystander = true}));
}

}  // namespace vmcore
