#pragma once

#include "vmcore/analysis/histogram.hpp"

namespace vmcore {

/// By ClassId.
using Tallies = std::vector<Tally>;

/// The rows and the total of the sum of `parts`.
Histogram histogram_of(const ClassTable& classes, std::span<const Tallies> parts);

}  // namespace vmcore
