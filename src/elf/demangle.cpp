#include "elf/demangle.hpp"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cmath>

namespace vmcore::elf {
namespace {

/// A name can repeat its earlier parts, which can do the same. Each such reference ends with an
/// underscore, and n of them multiply the length by at most 3^(n/3). An expansion repeats its
/// pattern for each element of the template parameter that it names.
double longest_demangled(std::string_view symbol) {
  const bool is_rust = symbol.starts_with("_R");
  int references = 0;
  int parameters = 0;
  int expansions = 0;
  bool may_be_reference = false;
  bool may_be_parameter = false;
  char previous = 0;
  for (const char letter : symbol) {
    references += letter == '_' && (may_be_reference || is_rust) ? 1 : 0;
    parameters += letter == '_' && may_be_parameter ? 1 : 0;
    expansions += letter == 'p' && (previous == 'D' || previous == 's') ? 1 : 0;
    const bool is_digit = letter >= '0' && letter <= '9';
    may_be_parameter =
        letter == 'T' || (may_be_parameter && (is_digit || letter == 'L' || letter == '_'));
    may_be_reference = letter == 'S' || may_be_parameter ||
                       (may_be_reference && (is_digit || (letter >= 'A' && letter <= 'Z')));
    previous = letter;
  }
  return std::pow(3, references / 3.0) *
         std::pow(symbol.size(), 1 + (parameters != 0 ? std::min(expansions, references) : 0));
}

}  // namespace

std::string demangle(std::string_view symbol) {
  // The library aborts when it runs out of memory.
  constexpr double kMostBytes = 1U << 27;
  const std::string name(symbol);
  return longest_demangled(symbol) <= kMostBytes ? llvm::demangle(name) : name;
}

}  // namespace vmcore::elf
