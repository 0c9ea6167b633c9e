#include "hotspot/vm/lock_stack.hpp"

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

std::vector<Address> LockStacks::slots_of(const ThreadRecord& thread) const {
  if (!exist()) return {};
  const StructPtr locks = thread.thread.embedded(fields_.member("JavaThread::_lock_stack"));
  const Address base = locks.address_of(fields_.member("LockStack::_base[0]"));
  // The top counts bytes from the start of the thread.
  const Address top = thread.thread.address() + locks.integer(fields_.member("LockStack::_top"));
  std::vector<Address> slots(
      checked_count(static_cast<std::int64_t>(top - base),
                    std::min(fields_.size_of("LockStack"), Limits::kStructBytes), locks.address(),
                    "the size of the lock stack") /
      kWord);
  for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = base + i * kWord;
  return slots;
}

}  // namespace vmcore::hotspot
