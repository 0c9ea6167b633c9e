#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "vmcore/analysis/histogram.hpp"
#include "vmcore/dump/dump.hpp"

namespace vmcore::cli {

inline constexpr Option kSolidityOption{
    "solidity", "S",
    "count only objects of this reachability: hard (strong), soft, weak, phantom, finalizable or "
    "sweep (garbage); a list takes commas"};

/// The positions in `known` of the names in a list with commas, in any case. Throws UsageError.
std::vector<std::size_t> choices_argument(std::string_view list,
                                          std::span<const std::string_view> known,
                                          std::string_view what);

/// The classes that a name or a glob means.
std::vector<const JavaClass*> classes_argument(const Runtime& runtime, const std::string& name);

/// The histogram of the objects that --solidity chooses; of all without it.
Histogram chosen_histogram(Invocation& call, const Dump& dump, Findings& findings);

}  // namespace vmcore::cli
