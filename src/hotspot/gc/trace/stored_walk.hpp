#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Steps over the objects of a traced heap as they lie, with garbage and the originals of copies.
/// It stops at whatever it cannot parse.
class StoredWalk {
 public:
  static constexpr std::size_t kKept = 3;

  /// An object must begin at `start`.
  StoredWalk(const Vm& vm, Address start) : vm_(&vm), cursor_(start) {}

  void advance_to(Address goal);

  /// Short of the goal if the walk broke, and past it if an object covers it.
  Address cursor() const { return cursor_; }
  /// The last few objects before the cursor, in address order.
  const std::vector<StoredObject>& passed() const { return passed_; }

 private:
  const Vm* vm_;
  Address cursor_;
  std::vector<StoredObject> passed_;
};

}  // namespace vmcore::hotspot
