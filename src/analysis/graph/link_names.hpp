#pragma once

#include "model/link_scanner.hpp"
#include "vmcore/analysis/graph/paths.hpp"

namespace vmcore {

inline constexpr std::string_view kStaticPrefix = "static ";

/// What PathStep::via calls a reference that `holder` has.
std::string name_link(const Runtime& runtime, const HeapObject& holder, const Link& link);

PathStep step_at(const HeapGraph& graph, Address object, std::string via);

}  // namespace vmcore
