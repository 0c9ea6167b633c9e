#include "cli/choices.hpp"

#include <algorithm>
#include <ranges>

#include "cli/invocation.hpp"
#include "vmcore/analysis/classes.hpp"
#include "vmcore/base/names.hpp"
#include "vmcore/model/field_path.hpp"

namespace vmcore::cli {

std::vector<std::size_t> choices_argument(std::string_view list,
                                          std::span<const std::string_view> known,
                                          std::string_view what) {
  std::vector<std::size_t> chosen;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    std::string name;
    for (const unsigned char each : list.substr(start, end - start)) {
      if (each != ' ') name += static_cast<char>(each == '-' ? '_' : std::tolower(each));
    }
    start = end + 1;
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      NearestName nearest(name);
      for (const std::string_view each : known) nearest.consider(each);
      throw UsageError(FindingKind::bad_choice,
                       fmt::format("{} takes {}, not \"{}\"{}", what, fmt::join(known, ", "), name,
                                   nearest.suggestion()));
    }
    chosen.push_back(found - known.begin());
  }
  return chosen;
}

std::vector<const JavaClass*> classes_argument(const Runtime& runtime, const std::string& name) {
  const bool is_glob = name.find_first_of("*?") != std::string::npos;
  return is_glob ? list_classes(runtime, name).classes : chosen_classes(runtime, name);
}

Histogram chosen_histogram(Invocation& call, const Dump& dump, Findings& findings) {
  const Runtime& runtime = call.runtime_of(dump);
  if (!call.has("solidity")) return histogram(runtime, call.jobs(), findings);
  std::vector<Solidity> solidities;
  // No object is `free`, which comes first.
  for (const std::size_t index : choices_argument(
           call.option("solidity"), std::span(kSolidityNames).subspan(1), "--solidity"))
    solidities.push_back(static_cast<Solidity>(index + 1));
  const HeapGraph& graph = dump.graph(call.jobs());
  Histogram result = histogram(graph, solidities);
  findings.add_all(graph.findings());
  return result;
}

}  // namespace vmcore::cli
