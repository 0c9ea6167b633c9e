#include "openj9/pool.hpp"

#include "openj9/pointers.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

/// A puddle's header is followed by a bit for each element, the first in the top of a word.
bool is_free_element(const AddressSpace& memory, Address bits, std::uint64_t index) {
  constexpr std::uint64_t kPerWord = 32;
  const auto word = memory.read<std::uint32_t>(bits + index / kPerWord * sizeof(std::uint32_t));
  return (word >> (kPerWord - 1 - index % kPerWord) & 1) != 0;
}

}  // namespace

void for_each_in_pool(const Vm& vm, const StructPtr& pool,
                      const std::function<void(const StructPtr&)>& visit) {
  if (!pool) return;
  const Capability fields = vm.capability("pools");
  const std::uint64_t stride = pool.integer(fields.member("J9Pool::elementSize"));
  const std::uint64_t capacity =
      checked_count(pool.integer(fields.member("J9Pool::elementsPerPuddle")), Limits::kTableEntries,
                    pool.address(), "the size of a pool's puddles");
  const StructPtr list = follow_relative(pool, fields.member("J9Pool::puddleList"));
  ChainGuard guard("a pool", Limits::kTableEntries / std::max<std::uint64_t>(capacity, 1));
  for (StructPtr puddle = follow_relative(list, fields.member("J9PoolPuddleList::nextPuddle"));
       guard.visit(puddle.address());
       puddle = follow_relative(puddle, fields.member("J9PoolPuddle::nextPuddle"))) {
    const Address bits = puddle.address() + fields.size_of("J9PoolPuddle");
    const Address first =
        follow_relative(puddle, fields.member("J9PoolPuddle::firstElementAddress")).address();
    std::uint64_t left = checked_count(puddle.integer(fields.member("J9PoolPuddle::usedElements")),
                                       capacity, puddle.address(), "the count of a puddle");
    for (std::uint64_t i = 0; i < capacity && left != 0; ++i) {
      if (is_free_element(vm.memory(), bits, i)) continue;
      --left;
      visit(vm.at(first + i * stride));
    }
    if (left != 0) {
      throw CorruptData(
          puddle.address(),
          fmt::format("the J9PoolPuddle at {} lacks {} of its elements", puddle.address(), left));
    }
  }
}

}  // namespace vmcore::openj9
