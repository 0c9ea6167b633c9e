#pragma once

#include "native_image/vm.hpp"

namespace vmcore::native_image {

/// Reads an object's class and size with one look-up. Hubs lie together, so a table can have a
/// place for each offset that one might have.
class Headers {
 public:
  explicit Headers(const Vm& vm);

  struct Rule {
    std::uint32_t hub = kNoHub;  ///< as an offset from the base
    std::uint32_t fixed_bytes = 0;
    std::uint16_t element_bytes = 0;
    bool is_filler = false;  ///< it stands in room that the VM left unused
    ClassId class_id = 0;

    std::uint64_t bytes_of(const std::uint8_t* header) const {
      const std::uint64_t length = load<std::uint32_t>(header + kLengthOffset);
      return align_up(fixed_bytes + length * element_bytes, kWord);
    }
  };

  /// Small enough for a loop to keep in registers.
  struct View {
    std::span<const Rule> rules;
    std::uint64_t lowest = 0;
    unsigned shift = 0;

    /// Null for what is no header, or that of an object that has been copied.
    [[gnu::always_inline]] const Rule* rule_of(const std::uint8_t* header) const {
      const std::uint64_t hub = load<std::uint64_t>(header) & ~(kUnalignedFlag | kRememberedFlag);
      const std::uint64_t place = (hub - lowest) >> shift;
      return place < rules.size() && rules[place].hub == hub ? &rules[place] : nullptr;
    }
  };

  const View& view() const { return view_; }
  /// Nothing unless a valid header is there.
  std::optional<ObjectHeader> at(Address object) const;
  /// Null unless the header at `original` leads to a valid copy.
  Address copy_of(Address original) const;
  /// Where there is no valid header, `bytes` is zero.
  void decode_many(std::span<const Address> addresses, std::span<HeapObject> objects) const;

 private:
  static constexpr std::uint32_t kNoHub = kUnalignedFlag;

  const Vm& vm_;
  std::vector<Rule> rules_;
  View view_;
};

}  // namespace vmcore::native_image
