#include "vmcore/model/method.hpp"

namespace vmcore {

std::optional<int> line_at(std::span<const LineStart> lines, int bci) {
  const LineStart* best = nullptr;
  for (const LineStart& each : lines) {
    if (each.bci == bci) return each.line;
    if (each.bci < bci && (best == nullptr || each.bci >= best->bci)) best = &each;
  }
  return best != nullptr ? std::optional(best->line) : std::nullopt;
}

std::vector<std::string> parameter_descriptors(std::string_view signature) {
  std::vector<std::string> descriptors;
  for (std::size_t start = 1; start < signature.size() && signature[start] != ')';) {
    std::size_t last = signature.find_first_not_of('[', start);
    if (last != std::string_view::npos && signature[last] == 'L') last = signature.find(';', last);
    if (last == std::string_view::npos) break;
    descriptors.emplace_back(signature.substr(start, last + 1 - start));
    start = last + 1;
  }
  return descriptors;
}

}  // namespace vmcore
