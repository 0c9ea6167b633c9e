#include "vmcore/report/triage.hpp"

#include <set>

#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::report {
namespace {

bool spans_hosts(const Triage& triage) {
  std::set<std::string_view> hosts;
  for (const Bucket& bucket : triage.buckets) {
    for (const CoreRecord& record : bucket) hosts.insert(record.host);
  }
  for (const CoreRecord& record : triage.failed) hosts.insert(record.host);
  return hosts.size() > 1;
}

std::string place_of_core(const CoreRecord& record, bool with_host) {
  return with_host ? fmt::format("{}:{}", record.host, record.core) : record.core;
}

void write_ranking(TextWriter& text, const Triage& triage) {
  Table table(">>><");
  table.row({"rank", "cores", "corrupt", "cause"});
  std::uint64_t rank = 0;
  for (const Bucket& bucket : triage.buckets) {
    table.row({with_commas(++rank), with_commas(bucket.size()), count_corrupt(bucket),
               bucket.front().title});
  }
  text.blank();
  table.write(text);
}

void write_bucket_cores(TextWriter& text, Bucket bucket, std::uint64_t top, bool with_host) {
  std::ranges::stable_partition(bucket, &CoreRecord::is_corrupt);
  Table table("<<<<");
  for (const CoreRecord& record : first_of(bucket, top)) {
    table.row({place_of_core(record, with_host), record.vm_version, record.verdict,
               record.error ? record.error->message : ""});
  }
  table.write(text, 2);
  text.omitted(top, bucket.size());
}

}  // namespace

std::uint64_t count_cores(const Triage& triage) {
  std::uint64_t cores = 0;
  for (const Bucket& bucket : triage.buckets) cores += bucket.size();
  return cores;
}

std::string triage_headline(const Triage& triage) {
  std::string line = fmt::format("{} with {}", counted(count_cores(triage), "core"),
                                 counted(triage.buckets.size(), "signature"));
  if (!triage.failed.empty())
    line += fmt::format(", {} failed", counted(triage.failed.size(), "file"));
  if (triage.passed_over != 0) {
    line += fmt::format(", {} passed over",
                        counted(triage.passed_over, "text or recording", "texts or recordings"));
  }
  if (triage.resumed != 0)
    line += fmt::format(" ({} from the records)", with_commas(triage.resumed));
  return line;
}

std::string count_corrupt(const Bucket& bucket) {
  const bool verified =
      std::ranges::any_of(bucket, [](const CoreRecord& each) { return !each.verdict.empty(); });
  return verified ? with_commas(std::ranges::count_if(bucket, &CoreRecord::is_corrupt)) : "-";
}

void write_text(TextWriter& text, const Triage& triage, std::uint64_t top) {
  text.line("{}", triage_headline(triage));
  if (!triage.buckets.empty()) write_ranking(text, triage);
  const bool with_host = spans_hosts(triage);
  std::uint64_t rank = 0;
  for (const Bucket& bucket : triage.buckets) {
    text.blank();
    text.line("{}. {}", ++rank, bucket.front().signature);
    write_bucket_cores(text, bucket, top, with_host);
  }
  if (triage.failed.empty()) return;
  text.blank();
  text.line("Failed");
  for (const CoreRecord& record : first_of(triage.failed, top)) {
    text.line("  {}: {}", place_of_core(record, with_host), record.error->message);
  }
  text.omitted(top, triage.failed.size());
}

void write_outcome(JsonWriter& json, const CoreRecord& record) {
  json.text_or_null("signature", record.signature);
  json.text_or_null("title", record.title);
  json.text_or_null("vm_version", record.vm_version);
  json.text_or_null("verdict", record.verdict);
  if (!record.error) return json.key("error").null();
  json.key("error").object([&] {
    json.member("kind", record.error->kind);
    json.member("message", record.error->message);
  });
}

void write_json(JsonWriter& json, const Triage& triage, std::uint64_t top) {
  json.objects("buckets", triage.buckets, [&](const Bucket& bucket) {
    json.member("signature", bucket.front().signature);
    json.member("title", bucket.front().title);
    json.member("count", bucket.size());
    json.key("cores").array([&] {
      for (const CoreRecord& record : first_of(bucket, top)) json.value(record.core);
    });
  });
  json.key("results").array([&] {
    for (const Bucket& bucket : triage.buckets) {
      for (const CoreRecord& record : first_of(bucket, top)) {
        json.object([&] {
          json.member("core", record.core);
          json.member("host", record.host);
          write_outcome(json, record);
        });
      }
    }
  });
  json.objects("failed", first_of(triage.failed, top), [&](const CoreRecord& record) {
    json.member("core", record.core);
    json.member("host", record.host);
    json.member("kind", record.error->kind);
    json.member("error", record.error->message);
  });
  json.member("passed_over", triage.passed_over);
  json.member("resumed", triage.resumed);
}

}  // namespace vmcore::report
