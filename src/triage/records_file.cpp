#include "triage/records_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "triage/record_format.hpp"
#include "vmcore/formats/output_file.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore::triage {
namespace {

void report_damaged_lines(const MappedFile& file, const ParsedRecords& parsed, Severity severity,
                          Findings& findings) {
  for (const std::uint64_t line : parsed.damaged_lines) {
    findings.add({FindingKind::damaged_record, severity, Address(),
                  fmt::format("line {} of {} is not a whole record, and is left out", line,
                              file.path().string())});
  }
}

bool supersedes(const CoreRecord& later, const CoreRecord& earlier) {
  return later.stamp != earlier.stamp || !later.verdict.empty() || earlier.verdict.empty();
}

}  // namespace

RecordsFile::RecordsFile(std::filesystem::path path, Findings& findings) : path_(std::move(path)) {
  if (is_standard_output(path_)) {
    require_expendable(path_);
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    if (!file_) fail();
    return;
  }
  std::optional<std::size_t> torn_at;
  if (std::error_code ignored; std::filesystem::exists(path_, ignored)) {
    const MappedFile file(path_);
    const std::string_view text = as_text(file.bytes());
    ParsedRecords parsed = parse_records(text, path_.string());
    require_expendable(path_);
    // Their cores are examined again, so nothing is lost.
    report_damaged_lines(file, parsed, Severity::note, findings);
    earlier_ = std::move(parsed.records);
    if (parsed.whole_bytes < text.size()) torn_at = parsed.whole_bytes;
    lacks_newline_ = parsed.whole_bytes != 0 && text[parsed.whole_bytes - 1] != '\n';
  }
  constexpr mode_t kOwnerOnly = 0600;
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, kOwnerOnly));
  if (!file_ || (torn_at && ftruncate(file_.get(), static_cast<off_t>(*torn_at)) != 0)) fail();
  // This fails for a file that another user has shared on purpose, which stays as it is.
  fchmod(file_.get(), kOwnerOnly);
}

void RecordsFile::append(const CoreRecord& record) {
  if (!file_.write_all((lacks_newline_ ? "\n" : "") + format_record(record))) fail();
  lacks_newline_ = false;
}

void RecordsFile::fail() const {
  const std::string reason = std::generic_category().message(errno);
  throw InputError(FindingKind::write_failed,
                   fmt::format("cannot write {}: {}; give --records another place",
                               name_of_output(path_), reason));
}

std::vector<CoreRecord> read_records(const std::filesystem::path& path, Findings& findings) {
  const MappedFile file(path);
  ParsedRecords parsed = parse_records(as_text(file.bytes()), path.string());
  report_damaged_lines(file, parsed, Severity::inconclusive, findings);
  if (parsed.records.empty()) {
    findings.add(
        {FindingKind::no_records, Severity::note, Address(), path.string() + " holds no records"});
  }
  return std::move(parsed.records);
}

std::vector<CoreRecord> latest_records(std::vector<CoreRecord> records) {
  std::ranges::stable_sort(records, {}, &CoreRecord::examined);
  // Machines that share a disk see one file with one stamp, and the first of them names it.
  std::map<std::pair<std::string, std::string>, std::string> first_host;
  std::map<std::pair<std::string, std::string>, CoreRecord> latest;
  for (const CoreRecord& record : records) {
    const std::string& host =
        record.stamp.empty()
            ? record.host
            : first_host.try_emplace({record.core, record.stamp}, record.host).first->second;
    const auto [known, is_new] = latest.try_emplace({record.core, host}, record);
    if (!is_new && supersedes(record, known->second)) known->second = record;
  }
  records.clear();
  for (auto& [place, record] : latest) records.push_back(std::move(record));
  return records;
}

}  // namespace vmcore::triage
