#include "vmcore/report/html.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <numeric>

#include "report/html/squarify.hpp"
#include "vmcore/analysis/core_report.hpp"
#include "vmcore/analysis/triage.hpp"

namespace vmcore::report::html {
namespace {

constexpr std::size_t kLargestPage = 5'000'000;

/// Each character grows fivefold when it is escaped.
const std::string& hostile_text() {
  static const std::string text = "<script>\xff" + std::string(700, '"');
  return text;
}

void expect_small_and_harmless(const std::string& page) {
  EXPECT_LT(page.size(), kLargestPage);
  EXPECT_EQ(page.find("<script>"), page.rfind("<script>"));
  EXPECT_EQ(page.find('\xff'), std::string::npos);
  EXPECT_NE(page.find("left out"), std::string::npos);
}

TEST(HtmlReport, StaysSmallWhenEverySectionOverflows) {
  constexpr std::size_t kMany = 300;
  const std::string& text = hostile_text();
  const JavaClass type{.name = text};
  const Process process;
  const std::vector<HistogramRow> rows(kMany, {{1, 8}, &type});
  const JavaThread thread{
      .name = text,
      .frames = std::vector<Frame>(kMany, {.java_method = std::make_shared<Method>(Method{text})}),
      .crashed = true};
  CoreReport core_report{{.process = &process,
                          .command_line = {std::vector(kMany, text), text},
                          .histogram = Histogram{rows}}};
  core_report.threads.result = {.threads = {thread},
                                .deadlocks = std::vector<Deadlock>(kMany, {{0, 0}}),
                                .groups = std::vector(kMany, ThreadGroup(kMany, 0))};
  const ClassTable classes;
  core_report.verification.result = {
      .classes = &classes,
      .verdict = Verdict::corrupt,
      .defects = std::vector<Defect>(
          kMany, {{FindingKind::corrupt_data, Severity::corrupt, Address(8), text}})};
  Suspect suspect{.contents = rows, .description = text};
  suspect.path.steps.assign(kMany, {Address(8), &type, text});
  core_report.leaks.result = {.suspects = std::vector(kMany, suspect)};
  core_report.retained.result = {
      .retained_bytes = kMany, .groups = std::vector<RetainedGroup>(kMany, {&type, {}, {}, 1, 1})};
  core_report.segments.result = {
      .cell_bytes = 8, .map = std::vector<MapCell>(4096, {Address(8), {1, 1, 1, 1, 1, 1, 1}, 1})};
  expect_small_and_harmless(
      html_report(core_report, text, std::vector<Finding>(kMany, {.message = text})));
}

TEST(HtmlReport, StaysSmallForAnyBatch) {
  const std::string& text = hostile_text();
  const CoreRecord record{text, text, {}, {}, 0, text, text, text, "corrupt", {{text, text}}};
  const Triage triage{std::vector(300, Bucket(3, record)), std::vector(300, record)};
  expect_small_and_harmless(html_report(triage, {}));
}

TEST(Squarify, BoxesHaveTheirShareAndDoNotOverlap) {
  constexpr Box kSpace{10, 20, 300, 200};
  constexpr double kSlack = 1e-6;
  EXPECT_TRUE(rc::check([&](const std::vector<std::uint8_t>& sizes, std::uint8_t blank) {
    const double whole = std::accumulate(sizes.begin(), sizes.end(), blank + sizes.size() + 0.0);
    std::vector<double> shares;
    shares.reserve(sizes.size());
    for (const std::uint8_t size : sizes) shares.push_back((size + 1) / whole);
    std::ranges::sort(shares, std::greater());
    const std::vector<Box> boxes = squarify(shares, kSpace);
    RC_ASSERT(boxes.size() == shares.size());
    const auto overlap = [](const Box& a, const Box& b) {
      return std::max(0.0, std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x)) *
             std::max(0.0, std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y));
    };
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      RC_ASSERT(std::abs(overlap(boxes[i], kSpace) - shares[i] * 300 * 200) < kSlack);
      for (const Box& other : std::span(boxes).first(i))
        RC_ASSERT(overlap(boxes[i], other) < kSlack);
    }
  }));
}

}  // namespace
}  // namespace vmcore::report::html
