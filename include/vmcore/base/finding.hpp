#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "vmcore/base/address.hpp"
#include "vmcore/base/error.hpp"

namespace vmcore {

enum class Severity {
  corrupt,       ///< the process's own data is wrong
  inconclusive,  ///< the answer may be incomplete, through no fault of the process
  note,          ///< worth knowing; the answer stands
};

std::string_view name_of(Severity severity);

struct Finding {
  FindingKind kind = FindingKind::corrupt_data;
  Severity severity = Severity::corrupt;
  Address address;
  std::string message;
};

/// What went wrong on the way to an answer. Safe to share between threads. It keeps the
/// Limits::kFindings most severe, lowest addresses first, so the result does not depend on timing.
class Findings {
 public:
  void add(Finding finding);
  void add_all(const Findings& other);
  /// Says once why the core lacks all of `ranges`, in place of each `missing_memory` in them.
  void add_cause(Finding cause, const std::vector<AddressRange>& ranges);
  bool knows_cause_at(Address address) const;

  /// Runs the work for one unit (a class, a thread, a table). Damage in it becomes a finding
  /// and costs no other unit. Returns whether the work finished. `kind` names the finding if the
  /// data is corrupt.
  template <class Work>
  bool attempt(std::string_view unit, Work&& work, FindingKind kind = FindingKind::corrupt_data) {
    try {
      work();
      return true;
    } catch (const CorruptData& damage) {
      add_damage(unit, damage, kind);
    } catch (const InputError& unsupported) {
      add_unsupported(unit, unsupported);
    }
    return false;
  }

  std::vector<Finding> list() const;
  /// How many findings did not fit.
  std::uint64_t dropped() const;
  /// Whether nothing was found that may have changed the answer.
  bool complete() const;

 private:
  struct MostSevereFirst {
    bool operator()(const Finding& left, const Finding& right) const;
  };

  void add_damage(std::string_view unit, const CorruptData& damage, FindingKind kind);
  void add_unsupported(std::string_view unit, const InputError& unsupported);

  // These two need the lock held.
  void explain(const std::vector<AddressRange>& ranges);
  bool is_explained(Address address) const;

  mutable std::mutex mutex_;
  std::vector<AddressRange> explained_;  // in address order
  std::set<Finding, MostSevereFirst> findings_;
  std::uint64_t dropped_ = 0;
};

}  // namespace vmcore
