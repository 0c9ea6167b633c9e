#pragma once

#include "hotspot/vm/thread_list.hpp"

namespace vmcore::hotspot {

/// Reads the list in which a thread keeps the objects that it holds by lightweight locks.
class LockStacks {
 public:
  explicit LockStacks(const Vm& vm) : fields_(vm.capability("lock_stacks")) {}

  bool exist() const { return fields_.has("JavaThread::_lock_stack"); }
  /// Where the references are, oldest first.
  std::vector<Address> slots_of(const ThreadRecord& thread) const;

 private:
  Capability fields_;
};

}  // namespace vmcore::hotspot
