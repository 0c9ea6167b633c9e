#include "hotspot/gc/pause/range_map.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

namespace vmcore::hotspot {
namespace {

TEST(RangeMap, AnEmptyOneHoldsNothing) {
  RangeMap map;
  map.finish();
  EXPECT_FALSE(map.find(Address(8)));
}

RC_GTEST_PROP(RangeMap, AgreesWithAMapOfEveryByte, ()) {
  RangeMap map;
  std::map<Address, Address> expected;
  Address from(1000);
  Address to(500'000);
  for (int count = *rc::gen::inRange(1, 40); count > 0; --count) {
    from += *rc::gen::element(0U, 0U, 3U, 700U);
    to += *rc::gen::element(0U, 0U, 9U);
    const auto bytes = *rc::gen::inRange(0U, 30U);
    map.add(from, bytes, to);
    for (unsigned i = 0; i < bytes; ++i, from += 1, to += 1) expected[from] = to;
  }
  map.finish();
  for (Address at(900); at < from + 100; at += 1)
    RC_ASSERT(map.find(at).value() == expected[at].value());
}

}  // namespace
}  // namespace vmcore::hotspot
