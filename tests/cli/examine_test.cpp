#include "triage/examine.hpp"

#include <gtest/gtest.h>

#include <csignal>

#include "triage/record_format.hpp"

namespace vmcore::triage {
namespace {

TEST(Examine, ASignatureSurvivesADeathInVerify) {
  const ChildLimits limits{.time = std::chrono::minutes(2), .memory_bytes = 1U << 30};
  const CoreRecord blank{.core = "/core"};
  CoreRecord record;
  run_children(
      1, limits,
      [&](std::size_t, const Descriptor& output) {
        const std::string line = format_record({.core = "/core", .signature = "signal|SIGSEGV"});
        if (output.write_all(line + line.substr(0, 20))) raise(SIGKILL);
      },
      [&](std::size_t, const ChildOutcome& outcome) {
        record = record_of_child(blank, outcome, limits);
      });
  EXPECT_EQ(record.signature, "signal|SIGSEGV");
  EXPECT_EQ(record.verdict, "inconclusive");
  EXPECT_EQ(record.error.value().kind, "died");
}

TEST(Examine, ASignatureSurvivesATimeoutInVerify) {
  const ChildOutcome outcome{format_record({.core = "/core", .signature = "s"}), true, "SIGKILL"};
  const CoreRecord record = record_of_child({.core = "/core"}, outcome, {});
  EXPECT_EQ(record.signature, "s");
  EXPECT_EQ(record.verdict, "inconclusive");
  EXPECT_EQ(record.error.value().kind, "timeout");
}

}  // namespace
}  // namespace vmcore::triage
