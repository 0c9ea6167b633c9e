#include "vmcore/base/finding.hpp"

#include <gtest/gtest.h>

#include <atomic>

#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/limits.hpp"
#include "vmcore/base/parallel.hpp"

namespace vmcore {
namespace {

TEST(Findings, MissingMemoryIsNoCorruption) {
  Findings findings;
  EXPECT_FALSE(findings.attempt("a", [] { throw MissingMemory(Address(8), "gone"); }));
  EXPECT_FALSE(findings.attempt(
      "b", [] { throw CorruptData(Address(16), "bad"); }, FindingKind::bad_mirror));
  const std::vector<Finding> list = findings.list();
  ASSERT_EQ(list.size(), 2U);
  EXPECT_EQ(list[0].kind, FindingKind::bad_mirror);
  EXPECT_EQ(list[0].severity, Severity::corrupt);
  EXPECT_EQ(list[1].message, "cannot read a: gone");
  EXPECT_EQ(list[1].severity, Severity::inconclusive);
}

TEST(Findings, NotesLeaveAnAnswerCompleteAndNeverCrowdOutDamage) {
  Findings findings;
  parallel_for(Limits::kFindings + 5, 4, [&](std::size_t i, unsigned) {
    findings.add({FindingKind::other_build, Severity::note, Address(i), ""});
  });
  EXPECT_TRUE(findings.complete());
  findings.add({FindingKind::corrupt_data, Severity::corrupt, Address(~0ULL), ""});
  EXPECT_FALSE(findings.complete());
  EXPECT_EQ(findings.dropped(), 6U);
}

TEST(ChainGuard, StopsAtACycleAndAtTheLimit) {
  ChainGuard guard("a list", 2);
  EXPECT_FALSE(guard.visit(Address()));
  EXPECT_TRUE(guard.visit(Address(8)));
  EXPECT_THROW(guard.visit(Address(8)), CorruptData);
  EXPECT_TRUE(guard.visit(Address(16)));
  EXPECT_THROW(guard.visit(Address(24)), CorruptData);
}

TEST(ParallelFor, VisitsEachIndexOnceAndPassesOnAFailure) {
  std::atomic<std::size_t> sum = 0;
  parallel_for(1000, 3, [&](std::size_t i, unsigned) { sum += i; });
  EXPECT_EQ(sum, 499500U);
  EXPECT_THROW(
      parallel_for(9, 3,
                   [](std::size_t, unsigned) { throw UsageError(FindingKind::bad_option, "y"); }),
      UsageError);
}

}  // namespace
}  // namespace vmcore
