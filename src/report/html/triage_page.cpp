#include <algorithm>

#include "report/html/page.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/html.hpp"
#include "vmcore/report/triage.hpp"

namespace vmcore::report {
namespace html {
namespace {

constexpr std::uint64_t kMostBuckets = 1000;

void write_batch_verdict(Page& page, const Triage& triage) {
  std::uint64_t corrupt = 0;
  bool is_verified = false;
  bool are_all_clean = true;
  for (const Bucket& bucket : triage.buckets) {
    corrupt += std::ranges::count_if(bucket, &CoreRecord::is_corrupt);
    for (const CoreRecord& record : bucket) {
      is_verified |= !record.verdict.empty();
      are_all_clean &= record.verdict == "clean";
    }
  }
  page.add("<p class='eyebrow'>Triage</p><h1>{}</h1>\n", triage_headline(triage));
  if (!triage.buckets.empty()) {
    page.add("<p class='cause'><a href='#cause-1'>Most frequent</a>, in {}: {}</p>\n",
             counted(triage.buckets.front().size(), "core"), triage.buckets.front().front().title);
  }
  page.add("<div class='tiles'>");
  page.tile(Tone::plain, "cores", "Cores", with_commas(count_cores(triage)));
  page.tile(Tone::plain, "causes", "Causes", with_commas(triage.buckets.size()));
  if (is_verified) page.fault_tile("cores", "Corrupt", corrupt, are_all_clean);
  if (!triage.failed.empty())
    page.tile(Tone::warning, "failed", "Failed", with_commas(triage.failed.size()));
  page.add("</div>\n");
}

void write_causes(Page& page, const Triage& triage) {
  constexpr std::size_t kAllowance = 700'000;
  page.section("causes", "Causes", kAllowance);
  page.add(
      "<div class='scroll'><table class='sortable'><thead><tr><th class='n'>Rank"
      "<th class='wide'>Cause<th class='n'>Corrupt<th class='n' aria-sort='descending'>Cores"
      "<tbody data-filter='Filter by cause'>\n");
  const std::uint64_t cores = count_cores(triage);
  std::uint64_t rank = 0;
  const std::uint64_t left = page.list(triage.buckets, kMostBuckets, [&](const Bucket& bucket) {
    ++rank;
    page.add(
        "<tr><td class='n'>{}<td class='wide'><a href='#cause-{}'>{}</a><td class='n'>{}"
        "<td class='n'>{}<meter value='{}' max='{}'></meter>\n",
        rank, rank, bucket.front().title, count_corrupt(bucket), with_commas(bucket.size()),
        bucket.size(), cores);
  });
  page.add("</table></div>");
  page.left_out(left, "causes", "triage --json");
}

void write_bucket_card(Page& page, const Bucket& bucket, std::uint64_t rank) {
  constexpr std::uint64_t kMostCores = 50;
  page.add("<div class='card' id='cause-{}'><h3>{}. {}</h3><p><code>{}</code></p><table>\n", rank,
           rank, bucket.front().title, bucket.front().signature);
  std::vector<const CoreRecord*> records;
  for (const CoreRecord& record : bucket) records.push_back(&record);
  std::ranges::stable_partition(records, &CoreRecord::is_corrupt);
  const std::uint64_t left = page.list(records, kMostCores, [&](const CoreRecord* record) {
    page.add("<tr><td class='wide'><code>{}</code>", record->core);
    if (record->error) page.add("<br><span class='aside'>{}</span>", record->error->message);
    page.add("<td>{}<td>{}<td>", record->host, record->vm_version);
    if (record->verdict.empty()) return;
    const Tone tone = record->is_corrupt()         ? Tone::bad
                      : record->verdict == "clean" ? Tone::good
                                                   : Tone::warning;
    page.add("<span class='tag {}'>{}</span>\n", name_of(tone), record->verdict);
  });
  page.add("</table>");
  page.left_out(left, "cores", "triage --json");
  page.add("</div>\n");
}

void write_failures(Page& page, const Triage& triage) {
  constexpr std::uint64_t kMostFailures = 500;
  if (triage.failed.empty()) return;
  page.section("failed", "Failed files");
  page.add("<table>");
  const std::uint64_t left = page.list(triage.failed, kMostFailures, [&](const CoreRecord& record) {
    page.add("<tr><td class='wide'><code>{}</code><br><span class='aside'>{}</span><td>{}\n",
             record.core, record.error ? record.error->message : "", record.host);
  });
  page.add("</table>");
  page.left_out(left, "files", "triage --json");
}

}  // namespace
}  // namespace html

std::string html_report(const Triage& triage, std::span<const Finding> warnings) {
  constexpr std::size_t kCoresAllowance = 3'000'000;
  using namespace html;
  Page page;
  write_batch_verdict(page, triage);
  write_causes(page, triage);
  page.section("cores", "Cores by cause", kCoresAllowance);
  std::uint64_t rank = 0;
  page.left_out(page.list(triage.buckets, kMostBuckets,
                          [&](const Bucket& bucket) { write_bucket_card(page, bucket, ++rank); }),
                "causes", "triage --json");
  write_failures(page, triage);
  page.warnings(warnings);
  return page.finish("Triage: " + triage_headline(triage));
}

}  // namespace vmcore::report
