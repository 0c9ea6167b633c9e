#include "vmcore/report/triage.hpp"
#include "cli/output_option.hpp"
#include "cli/quantities.hpp"
#include "triage/batch.hpp"
#include "triage/file_search.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/formats/output_file.hpp"
#include "vmcore/memory/mapped_file.hpp"
#include "vmcore/report/html.hpp"

namespace vmcore::cli {
namespace {

triage::BatchOptions batch_options(const Invocation& call) {
  triage::BatchOptions options{
      .examine = {.open = call.open_options(),
                  .quick = call.has("quick"),
                  .secrets = call.secrets()},
      .limits = {.at_once = call.jobs(),
                 .time = duration_argument(call.has("timeout") ? call.option("timeout") : "10m",
                                           "--timeout"),
                 .memory_bytes =
                     size_argument(call.has("memory") ? call.option("memory") : "4G", "--memory")},
      .records = call.option("records"),
      .progress = call.progress(),
      .scheduler = call.option("scheduler")};
  if (call.has("scheduler") && (options.scheduler.empty() || call.has("merge"))) {
    throw UsageError(FindingKind::bad_option,
                     "--scheduler takes an address, and does not go with --merge");
  }
  options.examine.open.progress = Progress::hidden;
  return options;
}

void judge_triage(const Triage& triage, Invocation& call) {
  std::uint64_t partial = 0;
  for (const Bucket& bucket : triage.buckets) {
    for (const CoreRecord& record : bucket) {
      if (record.is_corrupt()) call.set_status(kCorrupt);
      if (record.error) ++partial;
    }
  }
  if (partial != 0) {
    call.findings().add({FindingKind::partial_cores, Severity::inconclusive, Address(),
                         fmt::format("{} could be read only in part", counted(partial, "core"))});
  }
  if (!triage.failed.empty()) {
    call.findings().add({FindingKind::failed_files, Severity::inconclusive, Address(),
                         fmt::format("{} gave no result", counted(triage.failed.size(), "file"))});
  }
}

/// A file in a folder that is searched is an input too, unless it is an earlier run's page.
std::filesystem::path checked_page(const Invocation& call) {
  std::filesystem::path page = call.option("html");
  if (is_standard_output(page) && is_standard_output(call.option("records")))
    throw UsageError(FindingKind::bad_option,
                     "only one of --html and --records can go to standard output");
  checked_output(call, page);
  if (std::error_code absent; is_standard_output(page) || !exists(page, absent)) return page;
  const MappedFile earlier(page);
  if (!earlier.bytes().empty() && !as_text(earlier.bytes()).starts_with("<!DOCTYPE html>")) {
    for (const triage::FoundFile& file : triage::find_files(call.arguments(), {}))
      require_other_file(page, file.path);
  }
  return page;
}

void run_triage(Invocation& call) {
  constexpr std::uint64_t kCoresShown = 10;
  const std::uint64_t top = call.top(kCoresShown);
  const triage::BatchOptions options = batch_options(call);
  // Opened first, so that a place that cannot be written does not cost the whole batch.
  std::optional<OutputFile> page;
  if (call.has("html")) page.emplace(checked_page(call));
  const Triage triage = call.has("merge")
                            ? triage::merge_records(call.arguments(), options.records,
                                                    call.secrets(), call.findings())
                            : triage::triage_files(call.arguments(), options, call.findings());
  judge_triage(triage, call);
  if (page) {
    page->append(report::html_report(triage, call.collect_warnings()));
    page->commit();
  }
  call.answer(triage, top);
}

}  // namespace

Command triage_command() {
  return {
      .name = "triage",
      .topic = Topic::ending,
      .arguments = "PATH...",
      .summary = "group many cores by their cause, and verify each",
      .details =
          "Examines every core in the given files and folders, each in a process of its own "
          "and --jobs at once, and ranks them by crash signature. Texts and recordings are "
          "passed over, and a bad file never stops the batch.",
      .example = "/var/crash --records crashes.jsonl",
      .options = {{"quick", "", "skip verify, unless a corrupt heap may be the cause"},
                  {"records", "FILE", "append a JSON line per core, and resume from those there"},
                  {"html", "FILE", "also write the result as a page that works offline"},
                  {"merge", "", "the paths are records files: join them, opening no core"},
                  {"scheduler", "ADDRESS", "examine the cores on a Dask cluster that sees them"},
                  {"timeout", "TIME", "the limit for each core; the default is 10m"},
                  {"memory", "SIZE", "the limit for each core, not counting its file; default 4G"},
                  {"top", "N", "list N cores of each signature instead of 10, or `all`"}},
      .run = run_triage,
      .masks_secrets = true};
}

}  // namespace vmcore::cli
