#include "vmcore/base/names.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "vmcore/base/limits.hpp"

namespace vmcore {
namespace {

std::string lower_case(std::string_view text) {
  std::string lower(text.substr(0, Limits::kNameBytes));
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

/// Swapping two neighbours, the commonest slip, counts as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t line = 0; line < from.size(); ++line) {
    two_above.swap(above);
    above.swap(row);
    row[0] = line + 1;
    for (std::size_t i = 1; i < row.size(); ++i) {
      row[i] = std::min(
          {above[i - 1] + (from[line] == to[i - 1] ? 0 : 1), above[i] + 1, row[i - 1] + 1});
      if (line > 0 && i > 1 && from[line] == to[i - 2] && from[line - 1] == to[i - 1]) {
        row[i] = std::min(row[i], two_above[i - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

bool matches_glob(std::string_view pattern, std::string_view name) {
  std::string escaped;
  for (const char letter : pattern) {
    if (letter == '[' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return fnmatch(escaped.c_str(), std::string(name).c_str(), 0) == 0;
}

NearestName::NearestName(std::string_view typed)
    : typed_(lower_case(typed)),
      best_distance_(std::clamp<std::size_t>(typed.size() / 3, 2, 8) + 1) {}

void NearestName::consider(std::string_view candidate) {
  const std::string whole = lower_case(candidate);
  // People often leave out the package or the owning type.
  const std::string_view last_part = std::string_view(whole).substr(whole.find_last_of(".$:") + 1);
  for (const std::string_view form : {std::string_view(whole), last_part}) {
    if (std::max(form.size(), typed_.size()) - std::min(form.size(), typed_.size()) >=
        best_distance_) {
      continue;
    }
    const std::size_t distance = edit_distance(typed_, form);
    if (distance < best_distance_) {
      best_distance_ = distance;
      best_ = candidate;
    }
  }
}

std::string NearestName::suggestion() const {
  return best_.empty() ? "" : fmt::format("; did you mean {}?", best_);
}

}  // namespace vmcore
