#pragma once

#include <memory>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Reads every class of every loader. A damaged one is recorded and costs no other.
std::unique_ptr<ClassTable> read_class_graph(const Vm& vm);

}  // namespace vmcore::hotspot
