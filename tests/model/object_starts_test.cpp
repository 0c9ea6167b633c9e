#include "model/object_starts.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "vmcore/analysis/top.hpp"

namespace vmcore {
namespace {

TEST(ObjectStarts, AgreesWithASet) {
  // The words lie on both sides of a chunk's border. No byte of the heap is ever read.
  constexpr Address kStart(0x40000000);
  constexpr Address kFirstWord = kStart + (1U << 26) - 1024;
  constexpr std::uint8_t kUnread = 0;
  const AddressRange heap{kStart, kStart + (1U << 27)};
  const AddressSpace memory({{heap, Presence::in_core, &kUnread}});
  EXPECT_TRUE(rc::check([&](const std::set<std::uint8_t>& words, std::uint8_t probe) {
    std::vector<HeapObject> objects;
    objects.reserve(words.size());
    for (const std::uint8_t word : words) objects.push_back({kFirstWord + word * kWord});
    ObjectStarts starts(memory, {{heap.begin, heap.end, heap.end}});
    starts.add(std::span(objects).first(objects.size() / 2));
    starts.add(std::span(objects).subspan(objects.size() / 2));

    const Address address = kFirstWord + probe * kWord;
    const auto above = words.lower_bound(probe);
    RC_ASSERT(starts.contains(address) == words.contains(probe));
    RC_ASSERT(!starts.contains(address + 4));
    RC_ASSERT(starts.previous(address, kFirstWord).value() ==
              (above == words.begin() ? 0 : (kFirstWord + *std::prev(above) * kWord).value()));
    const auto after = words.upper_bound(probe);
    RC_ASSERT(starts.next(address, heap.end).value() ==
              (after == words.end() ? 0 : (kFirstWord + *after * kWord).value()));
    RC_ASSERT(!starts.next(address, address + kWord));

    std::vector<Address> listed;
    starts.list({kFirstWord + probe, address}, listed);
    std::erase_if(objects, [&](const HeapObject& each) {
      return each.address < kFirstWord + probe || each.address >= address;
    });
    RC_ASSERT(std::ranges::equal(listed, objects, {}, {}, &HeapObject::address));

    RC_ASSERT(starts.claim(address) != words.contains(probe));
    RC_ASSERT(starts.is_claimed(address));
    starts.remove(address);
    RC_ASSERT(!starts.contains(address));
    RC_ASSERT(!starts.claim(heap.begin - kWord));
  }));
}

TEST(LowestAddresses, KeepsTheLowestAndCountsAll) {
  LowestAddresses<HeapObject> lowest(2);
  for (std::uint64_t address = 100; address > 0; --address)
    lowest.add({Address(address * 37 % 101)});
  const std::vector<HeapObject> kept = lowest.take_sorted();
  EXPECT_EQ(lowest.count(), 100U);
  ASSERT_EQ(kept.size(), 2U);
  EXPECT_EQ(kept[0].address, Address(1));
  EXPECT_EQ(kept[1].address, Address(2));
}

}  // namespace
}  // namespace vmcore
