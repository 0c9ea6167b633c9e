#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "vmcore/model/java_class.hpp"

namespace vmcore::hotspot {

/// From the class pointer as a header stores it to the rule for the object's size. Garbage is a
/// miss. Open-addressed and sparse, so that a lookup is nearly always one load.
class SizeTable {
 public:
  /// So large that it fits no space: it takes misses and special classes out of the hot loop
  /// with the bounds check that the loop makes anyway.
  static constexpr std::uint32_t kNeedsCare = 0xf0000000;

  struct Rule {
    std::uint64_t key = 0;
    std::uint32_t fixed_bytes = kNeedsCare;
    std::uint32_t element_bytes : 8 = 0;
    ClassId class_id : 24 = 0;
  };

  /// What a lookup needs, small enough to stay in registers.
  struct View {
    const Rule* rules;
    unsigned shift;

    /// The rule has a zero key if `key` is unknown.
    const Rule& find(std::uint64_t key) const {
      const Rule* rule = rules + (key * kMultiplier >> shift);
      while (rule->key != key && rule->key != 0) [[unlikely]]
        ++rule;
      return *rule;
    }
  };

  /// Probing never wraps: a run may spill into the spare entries at the end.
  explicit SizeTable(std::size_t classes)
      : shift_(64 - std::bit_width(std::max<std::size_t>(classes, 64) * 4)),
        rules_((std::size_t{1} << (64 - shift_)) + classes + 1) {}

  void add(const Rule& rule) {
    if (rule.key != 0) rules_[&view().find(rule.key) - rules_.data()] = rule;
  }

  View view() const { return {rules_.data(), shift_}; }

 private:
  static constexpr std::uint64_t kMultiplier = 0x9e3779b97f4a7c15;

  unsigned shift_;
  std::vector<Rule> rules_;
};

}  // namespace vmcore::hotspot
