#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "vmcore/base/finding_kind.hpp"

namespace vmcore {

struct TriageError {
  std::string kind;  ///< a FindingKind's name, or any that another release has recorded
  std::string message;

  static TriageError of(FindingKind kind, std::string message) {
    return {std::string(name_of(kind)), std::move(message)};
  }
  bool operator==(const TriageError&) const = default;
};

/// What triage has learnt about one file.
struct CoreRecord {
  std::string core;  ///< its path
  std::string host;
  std::string stamp;     ///< differs once the file has changed
  std::string examined;  ///< when, in ISO 8601 and UTC
  std::uint64_t milliseconds_allowed = 0;

  std::string signature;  ///< empty if the file gave no result
  std::string title;
  std::string vm_version;
  std::string verdict;  ///< verify's; empty if it was not run
  /// Why there is no result, or why the result is partial.
  std::optional<TriageError> error;
  /// Differs between releases and options that may judge one file differently.
  std::string examined_with;

  bool is_corrupt() const { return verdict == "corrupt"; }
  bool operator==(const CoreRecord&) const = default;
};

/// Cores with one signature, by path. Never empty.
using Bucket = std::vector<CoreRecord>;

struct Triage {
  std::vector<Bucket> buckets;  ///< largest first
  std::vector<CoreRecord> failed;
  std::uint64_t passed_over = 0;  ///< texts and recordings
  std::uint64_t resumed = 0;      ///< results that came from earlier records
};

/// The order of `records` does not change the result.
Triage rank_by_signature(std::vector<CoreRecord> records);

}  // namespace vmcore
