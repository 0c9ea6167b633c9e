#pragma once

#include <span>
#include <vector>

namespace vmcore::report::html {

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

/// Lays out boxes as near to square as they can be, each with its share of `space`. The shares
/// must be above zero and descending; what they leave of 1 stays empty.
std::vector<Box> squarify(std::span<const double> shares, Box space);

}  // namespace vmcore::report::html
