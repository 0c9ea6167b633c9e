#pragma once

#include <functional>

#include "model/link_scanner.hpp"

namespace vmcore {

/// A referent that a trace did not follow.
struct WeakLink {
  Address target;
  Strength strength;
};

/// Marks the objects at `targets`, moves those that were not marked before to the front, and
/// returns their number. It is called from several threads at once.
using ClaimObjects = std::function<std::size_t(std::span<Address> targets)>;

/// Follows the references that are at least as firm as `weakest` from `seeds`, on up to `jobs`
/// threads and without recursion. Returns the others that it met, in no particular order.
std::vector<WeakLink> trace_objects(const LinkMaps& maps, std::vector<Address> seeds,
                                    Strength weakest, const ClaimObjects& claim, unsigned jobs);

}  // namespace vmcore
