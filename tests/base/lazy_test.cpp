#include "vmcore/base/lazy.hpp"

#include <gtest/gtest.h>

namespace vmcore {
namespace {

template <class Failure>
int value_after(const Failure& failure) {
  const Lazy<int> lazy;
  EXPECT_THROW(lazy.get([&]() -> std::unique_ptr<int> { throw Failure(failure); }), Failure);
  return lazy.make(7);
}

TEST(Lazy, RemembersWhatIsWrongWithTheCore) {
  EXPECT_THROW(value_after(InputError(FindingKind::unsupported_vm, "")), InputError);
  EXPECT_THROW(value_after(CorruptData(Address(), "")), CorruptData);
}

TEST(Lazy, TriesAgainAfterALackOfMemory) {
  EXPECT_EQ(value_after(std::bad_alloc()), 7);
  EXPECT_EQ(value_after(InputError(FindingKind::out_of_memory, "")), 7);
}

}  // namespace
}  // namespace vmcore
