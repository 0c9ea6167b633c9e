#pragma once

#include "openj9/objects.hpp"

namespace vmcore::openj9 {

/// Reads the usual headers with one look-up. Objects reads all others.
class SizeTable {
 public:
  explicit SizeTable(const Vm& vm);

  /// How many bytes of a header decode() may read.
  static constexpr std::uint64_t kLongestHeader = 32;
  static constexpr std::uint64_t kNoKey = 0xf0;  // `class_bits` leaves these out
  /// No smaller array has its elements outside the heap.
  static constexpr std::uint64_t kLargeBytes = 1U << 15;

  struct Rule {
    std::uint64_t key = kNoKey;
    std::uint16_t fixed_bytes = 0;
    std::uint16_t element_bytes = 0;
    ClassId class_id = 0;
  };

  /// Small enough for a loop to keep in registers.
  struct View {
    const Rule* rules = nullptr;
    std::size_t last = 0;
    std::uint64_t class_bits = 0;  ///< and those flags that make a header unusual
    std::uint64_t length_offset = 0;
    std::uint64_t padding = 0;
    std::uint64_t empty_array_bytes = 0;

    std::size_t slot_of(std::uint64_t key) const { return (key * 0x9e3779b97f4a7c15 >> 38) & last; }

    /// Sets the size and class. Returns false, leaving them, for what is no usual header.
    [[gnu::always_inline]] bool decode(const std::uint8_t* header, HeapObject& object) const {
      const std::uint64_t word = load<std::uint64_t>(header) & class_bits;
      std::size_t at = slot_of(word);
      for (; rules[at].key != word; at = (at + 1) & last) {
        if (rules[at].key == kNoKey) return false;
      }
      const Rule& rule = rules[at];
      std::uint64_t bytes = rule.fixed_bytes;
      // No branch here depends on the class, which the CPU could not foresee.
      const std::uint64_t length = load<std::uint32_t>(header + length_offset);
      const std::uint64_t split_length = load<std::uint32_t>(header + length_offset + 4);
      const bool is_bare = (rule.element_bytes != 0) & (length == 0);
      bytes = (bytes + length * rule.element_bytes + padding) & ~padding;
      bytes = is_bare ? empty_array_bytes : bytes;
      if ((bytes >= kLargeBytes) | (is_bare & (split_length != 0))) [[unlikely]]
        return false;
      object.bytes = bytes;
      object.class_id = rule.class_id;
      return true;
    }
  };
  const View& view() const { return view_; }

  /// Reads headers anywhere, usual or not. Where there is no valid one, `bytes` is zero.
  void decode_many(std::span<const Address> addresses, std::span<HeapObject> objects) const;

 private:
  const Vm& vm_;
  std::vector<Rule> rules_;
  View view_;
};

}  // namespace vmcore::openj9
