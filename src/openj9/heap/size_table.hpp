#pragma once

#include "openj9/objects.hpp"

namespace vmcore::openj9 {

/// Reads the usual headers with one look-up. Objects reads all others.
class SizeTable {
 public:
  explicit SizeTable(const Vm& vm);

  /// How many bytes of a header decode() may read.
  static constexpr std::uint64_t kLongestHeader = 32;

  /// Sets the size and class. Returns false, leaving them, for what is no usual header.
  [[gnu::always_inline]] bool decode(const std::uint8_t* header, HeapObject& object) const {
    const std::uint64_t word = load<std::uint64_t>(header) & class_bits_;
    std::size_t at = slot_of(word);
    for (; rules_[at].key != word; at = (at + 1) & last_) {
      if (rules_[at].key == kNoKey) return false;
    }
    const Rule& rule = rules_[at];
    std::uint64_t bytes = rule.fixed_bytes;
    if (rule.element_bytes != 0) {
      const std::uint64_t length = load<std::uint32_t>(header + length_offset_);
      bytes = (bytes + length * rule.element_bytes + padding_) & ~padding_;
      if (length == 0 || bytes >= kLargeArrayBytes) return false;
    }
    object.bytes = bytes;
    object.class_id = rule.class_id;
    return true;
  }

  /// The same for headers anywhere. Where there is no valid one, `bytes` is zero.
  void decode_many(std::span<const Address> addresses, std::span<HeapObject> objects) const;

 private:
  struct Rule {
    std::uint64_t key = kNoKey;
    std::uint32_t fixed_bytes = 0;
    ClassId class_id : 28 = 0;
    std::uint32_t element_bytes : 4 = 0;
  };
  static constexpr std::uint64_t kNoKey = 0xf0;  // `class_bits_` leaves these out
  /// No smaller array has its elements outside the heap.
  static constexpr std::uint64_t kLargeArrayBytes = 1U << 15;

  std::size_t slot_of(std::uint64_t key) const { return (key * 0x9e3779b97f4a7c15 >> 38) & last_; }

  const Vm& vm_;
  std::uint64_t class_bits_;  // and those flags that make a header unusual
  std::uint64_t length_offset_;
  std::uint64_t padding_;
  std::vector<Rule> rules_;
  std::size_t last_;
};

}  // namespace vmcore::openj9
