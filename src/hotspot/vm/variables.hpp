#pragma once

#include <vector>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

struct Variable {
  Address slot;
  Address word;
};

/// Every word of libjvm's own writable memory that is not zero. Throws CorruptData if the library's
/// header cannot be read, or the core was cut before those words.
std::vector<Variable> read_variables(const Vm& vm);

}  // namespace vmcore::hotspot
