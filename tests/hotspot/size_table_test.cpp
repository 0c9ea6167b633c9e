#include "hotspot/objects/size_table.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

namespace vmcore::hotspot {
namespace {

TEST(SizeTable, FindsExactlyWhatWasAdded) {
  EXPECT_TRUE(rc::check([](std::set<std::uint64_t> keys, std::uint64_t other) {
    keys.erase(0);
    SizeTable table(keys.size());
    for (const std::uint64_t key : keys) table.add({key, static_cast<std::uint32_t>(key % 1000)});
    for (const std::uint64_t key : keys)
      RC_ASSERT(table.view().find(key).fixed_bytes == key % 1000);
    RC_ASSERT(keys.contains(other) ||
              table.view().find(other).fixed_bytes == SizeTable::kNeedsCare);
  }));
}

}  // namespace
}  // namespace vmcore::hotspot
