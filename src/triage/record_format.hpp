#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vmcore/analysis/triage.hpp"

/// The stored form of triage's results. docs/triage.md defines it, and every later release must
/// read what this one writes.
namespace vmcore::triage {

/// One line, with its newline.
std::string format_record(const CoreRecord& record);

struct ParsedRecords {
  std::vector<CoreRecord> records;
  std::vector<std::uint64_t> damaged_lines;  ///< counted from 1; a torn last line is one
  /// Where an unfinished last line begins, or else the size of the text.
  std::size_t whole_bytes = 0;
};

/// Throws InputError, naming `origin`, if this is no records file or is of a later format.
ParsedRecords parse_records(std::string_view text, std::string_view origin);

}  // namespace vmcore::triage
