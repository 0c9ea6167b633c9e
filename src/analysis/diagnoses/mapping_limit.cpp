#include <algorithm>
#include <map>

#include "analysis/diagnoses/diagnoses.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {

void diagnose_mapping_limit(const Summary& summary, std::vector<Diagnosis>& found) {
  // vm.max_map_count is not in a core. These are the kernel's default and what people raise it to.
  constexpr std::array<std::uint64_t, 5> kLimits{65'530, 131'072, 262'144, 524'288, 1'048'576};
  constexpr std::uint64_t kSlack = 300;
  const std::uint64_t count =
      summary.process != nullptr ? summary.process->memory.segments().size() : 0;
  const auto* limit = std::ranges::find_if(kLimits, [&](std::uint64_t each) {
    return count + kSlack >= each && count <= each + kSlack;
  });
  if (limit == kLimits.end()) return;
  std::map<std::string_view, std::uint64_t> by_path;
  std::uint64_t anonymous = count;
  for (const Module& module : summary.process->modules) {
    by_path[module.path] += module.mappings.size();
    anonymous -= std::min<std::uint64_t>(anonymous, module.mappings.size());
  }
  const auto most =
      std::ranges::max_element(by_path, {}, [](const auto& each) { return each.second; });
  const std::string file = most != by_path.end()
                               ? fmt::format(" The file with the most is {}, with {}.", most->first,
                                             with_commas(most->second))
                               : "";
  found.push_back(
      {.kind = DiagnosisKind::mapping_limit,
       .message = fmt::format(
           "The process has {}, which is at a vm.max_map_count of {}; {} are of no file.{}",
           counted(count, "mapping"), with_commas(*limit), with_commas(anonymous), file),
       .title = "the process is at its limit of mappings",
       .cause = "limit of mappings",
       .command = "mappings"});
}

}  // namespace vmcore
