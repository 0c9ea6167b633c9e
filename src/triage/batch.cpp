#include "triage/batch.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <map>
#include <set>

#include "triage/cluster.hpp"
#include "triage/file_search.hpp"
#include "triage/record_format.hpp"
#include "triage/records_file.hpp"

namespace vmcore::triage {
namespace {

bool failed_with(const CoreRecord& record, std::initializer_list<FindingKind> kinds) {
  return record.error && std::ranges::any_of(kinds, [&](FindingKind kind) {
           return name_of(kind) == record.error->kind;
         });
}

bool is_masked(const CoreRecord& record) {
  return report::has_mask(record.signature) || report::has_mask(record.title) ||
         (record.error && report::has_mask(record.error->message));
}

std::string describe_rules(const OpenOptions& options) {
  // To be raised by a release that judges or groups some cores differently.
  constexpr int kEdition = 2;
  std::string given;
  for (const std::filesystem::path& path : {options.sysroot, options.libjvm, options.structs}) {
    std::error_code absent;
    if (path.empty()) continue;
    given += fmt::format("{} {};", std::filesystem::canonical(path, absent).string(),
                         last_write_time(path, absent).time_since_epoch().count());
  }
  return given.empty() ? fmt::to_string(kEdition)
                       : fmt::format("{}-{:x}", kEdition, std::hash<std::string>()(given));
}

/// An alarm, a failure or a hang's lack of a diagnosis may be the fault of the rules or files that
/// it was examined with.
bool may_be_outdated(const CoreRecord& record, std::string_view rules) {
  const bool is_in_doubt = record.error || (!record.verdict.empty() && record.verdict != "clean");
  const bool may_be_hang =
      record.signature.starts_with("killed") || record.signature.starts_with("snapshot");
  return (is_in_doubt || may_be_hang) && record.examined_with != rules;
}

/// Whether examining an unchanged file again, with these options, could tell nothing new.
bool is_settled(const CoreRecord& record, const BatchOptions& options) {
  if (options.examine.secrets == report::Secrets::shown && is_masked(record)) return false;
  const bool has_no_vm = record.vm_version.empty() && !record.error;
  const bool is_enough =
      options.examine.quick || has_no_vm || !record.verdict.empty() || record.signature.empty();
  if (failed_with(record, {FindingKind::timeout})) {
    return (options.examine.quick && !record.signature.empty()) ||
           std::cmp_greater_equal(record.milliseconds_allowed, options.limits.time.count());
  }
  return is_enough &&
         (!record.error ||
          failed_with(record, {FindingKind::truncated_core, FindingKind::damaged_compression,
                               FindingKind::damaged_core, FindingKind::damaged_notes,
                               FindingKind::corrupt_data}));
}

bool says_the_same(CoreRecord one, const CoreRecord& other) {
  one.examined = other.examined;
  one.host = other.host;
  // The limit matters only if it was reached.
  if (!failed_with(one, {FindingKind::timeout}))
    one.milliseconds_allowed = other.milliseconds_allowed;
  return one == other;
}

class Batch {
 public:
  Batch(BatchOptions options, Findings& findings)
      : options_(std::move(options)), findings_(findings), masker_(options_.examine.secrets) {
    if (utsname system{}; uname(&system) == 0) host_ = system.nodename;
    if (options_.records.empty()) return;
    // The host is no part of the key: a container has a new name at every start.
    for (CoreRecord& record :
         latest_records(records_.emplace(options_.records, findings).earlier())) {
      masker_.mask(record);
      earlier_[{record.core, record.stamp}] = std::move(record);
    }
  }

  Triage run(const std::vector<std::string>& paths) {
    std::vector<FoundFile> pending;
    std::uint64_t resumed = 0;
    for (FoundFile& file : find_files(paths, options_.records)) {
      const CoreRecord* known = earlier_record(file);
      if (file.error) {
        accept(file, blank_record(file));
      } else if (known != nullptr && is_settled(*known, options_) &&
                 !may_be_outdated(*known, rules_)) {
        ++resumed;
        list(file, *known);
      } else {
        pending.push_back(std::move(file));
      }
    }
    examine_all(options_.scheduler.empty() ? pending : examine_remotely(pending));
    Triage triage = rank_by_signature(std::move(results_));
    triage.passed_over = passed_over_;
    triage.resumed = resumed;
    return triage;
  }

 private:
  const CoreRecord* earlier_record(const FoundFile& file) const {
    const auto known = earlier_.find({file.canonical.string(), file.stamp});
    return known != earlier_.end() ? &known->second : nullptr;
  }

  CoreRecord blank_record(const FoundFile& file) const {
    return {.core = file.canonical.string(),
            .host = host_,
            .stamp = file.stamp,
            .milliseconds_allowed = static_cast<std::uint64_t>(options_.limits.time.count()),
            .error = file.error};
  }

  /// Returns the files that gave no record. They are no cores, and a glance here says what they
  /// are.
  std::vector<FoundFile> examine_remotely(const std::vector<FoundFile>& files) {
    std::vector<FoundFile> others;
    if (files.empty()) return others;
    std::vector<std::filesystem::path> cores;
    std::ranges::transform(files, std::back_inserter(cores), &FoundFile::canonical);
    ProgressBar bar(options_.progress, "Examining", files.size());
    const auto finished = [&](std::size_t index, std::optional<CoreRecord> record) {
      bar.advance();
      if (!record) return others.push_back(files[index]);
      // A later run knows the file by what this machine sees of it.
      const CoreRecord blank = blank_record(files[index]);
      std::tie(record->core, record->host, record->stamp, record->milliseconds_allowed) =
          std::tie(blank.core, blank.host, blank.stamp, blank.milliseconds_allowed);
      accept(files[index], std::move(*record));
    };
    examine_on_cluster(options_.scheduler, cores, options_.examine, options_.limits, finished);
    return others;
  }

  void examine_all(const std::vector<FoundFile>& files) {
    if (files.empty()) return;
    // With fewer files than jobs, verify gets the threads that are left over. Their stacks count
    // against the memory limit.
    constexpr std::uint64_t kBytesPerThread = 64U << 20;
    options_.examine.threads =
        std::max<std::uint64_t>(1, std::min(options_.limits.at_once / files.size(),
                                            options_.limits.memory_bytes / kBytesPerThread));
    ProgressBar bar(options_.progress, "Examining", files.size());
    run_children(
        files.size(), options_.limits,
        [&](std::size_t index, const Descriptor& output) {
          examine_core(files[index].path, blank_record(files[index]), options_.examine, output);
        },
        [&](std::size_t index, const ChildOutcome& outcome) {
          accept(files[index],
                 record_of_child(blank_record(files[index]), outcome, options_.limits));
          bar.advance();
        });
  }

  void accept(const FoundFile& file, CoreRecord record) {
    // It may tell of an early end, or come from a worker with an earlier release.
    masker_.mask(record);
    if (failed_with(record, {FindingKind::text_file, FindingKind::hs_err_log,
                             FindingKind::apport_report, FindingKind::jfr_recording})) {
      ++passed_over_;
      return;
    }
    record.examined_with = rules_;
    record.examined = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    const CoreRecord* known = earlier_record(file);
    if (records_ && (known == nullptr || !says_the_same(record, *known))) records_->append(record);
    list(file, std::move(record));
  }

  void list(const FoundFile& file, CoreRecord record) {
    record.core = file.path.string();
    record.host = host_;
    results_.push_back(std::move(record));
  }

  BatchOptions options_;
  std::string rules_ = describe_rules(options_.examine.open);
  Findings& findings_;
  report::Masker masker_;
  std::string host_;
  std::optional<RecordsFile> records_;
  std::map<std::pair<std::string, std::string>, CoreRecord> earlier_;
  std::vector<CoreRecord> results_;
  std::uint64_t passed_over_ = 0;
};

}  // namespace

Triage triage_files(const std::vector<std::string>& paths, BatchOptions options,
                    Findings& findings) {
  return Batch(std::move(options), findings).run(paths);
}

Triage merge_records(const std::vector<std::string>& paths, const std::filesystem::path& into,
                     report::Secrets secrets, Findings& findings) {
  std::vector<CoreRecord> records;
  std::vector<InputError> refusals;
  const std::vector<FoundFile> files = find_files(paths, into);
  for (const FoundFile& file : files) {
    try {
      std::ranges::move(read_records(file.path, findings), std::back_inserter(records));
    } catch (const InputError& refusal) {
      refusals.push_back(refusal);
      findings.add({refusal.kind(), Severity::inconclusive, Address(), refusal.what()});
    }
  }
  if (!files.empty() && refusals.size() == files.size()) throw InputError(refusals.front());
  const report::Masker masker(secrets);
  for (CoreRecord& record : records) masker.mask(record);
  if (into.empty()) return rank_by_signature(latest_records(std::move(records)));

  RecordsFile joined(into, findings);
  std::set<std::string> lines;
  std::vector<CoreRecord> earlier = joined.earlier();
  for (CoreRecord& record : earlier) {
    masker.mask(record);
    lines.insert(format_record(record));
  }
  records.insert(records.begin(), earlier.begin(), earlier.end());
  records = latest_records(std::move(records));
  for (const CoreRecord& record : records) {
    if (!lines.contains(format_record(record))) joined.append(record);
  }
  return rank_by_signature(std::move(records));
}

}  // namespace vmcore::triage
