#pragma once

#include <map>
#include <unordered_map>

#include "hotspot/frames/stack_references.hpp"
#include "hotspot/vm/lock_stack.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::hotspot {

/// Tells which monitor a thread waits for and who holds it, in every locking mode.
class Monitors {
 public:
  explicit Monitors(const Vm& vm);

  /// Makes a thread known as a possible owner, under the Java id of the thread that it is running.
  void add_owner(const ThreadRecord& thread, std::int64_t id);

  /// `is_blocked` says that its Java state is BLOCKED.
  std::optional<LockWait> awaited_by(const ThreadRecord& thread, bool is_blocked) const;
  std::optional<LockWait> awaited_by_unmounted(const Object& virtual_thread, bool is_blocked) const;
  /// The Java id of what a JavaThread runs; zero for any other address.
  std::int64_t id_of_thread(Address thread) const;

 private:
  struct Owner {
    AddressRange stack;
    std::int64_t id = 0;
  };

  LockWait describe(WaitKind kind, const StructPtr& monitor) const;
  std::int64_t owner_id(const StructPtr& monitor, Address object) const;
  std::int64_t owner_of_stack(Address address) const;

  const Vm& vm_;
  Capability fields_;
  LockStacks lock_stacks_;
  StackReferences references_;
  std::map<Address, Owner> by_stack_end_;
  std::unordered_map<Address, std::int64_t> by_thread_;
  std::unordered_map<Address, std::int64_t> by_lightly_locked_object_;
};

}  // namespace vmcore::hotspot
