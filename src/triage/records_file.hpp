#pragma once

#include <filesystem>

#include "vmcore/analysis/triage.hpp"
#include "vmcore/base/finding.hpp"
#include "vmcore/memory/descriptor.hpp"

namespace vmcore::triage {

/// The file of --records. Its methods throw InputError if it cannot be read or written.
class RecordsFile {
 public:
  /// Creates it if need be, and drops a torn last line. Any other kind of file is left untouched.
  /// Only its owner may read it afterwards. Standard output counts as a new file.
  RecordsFile(std::filesystem::path path, Findings& findings);

  /// What it held when it was opened.
  const std::vector<CoreRecord>& earlier() const { return earlier_; }
  /// In one write, so that an interruption costs at most this record.
  void append(const CoreRecord& record);

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  Descriptor file_;
  std::vector<CoreRecord> earlier_;
  bool lacks_newline_ = false;
};

/// The records of a file that is only read. A damaged line makes the answer partial.
std::vector<CoreRecord> read_records(const std::filesystem::path& path, Findings& findings);

/// One record for each core: the latest, unless it lacks the verdict of an earlier one.
std::vector<CoreRecord> latest_records(std::vector<CoreRecord> records);

}  // namespace vmcore::triage
