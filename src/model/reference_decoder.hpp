#pragma once

#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// How hot loops read references and arrays from an object's bytes, without a virtual call. No
/// other code outside the back ends knows how those are stored.
class ReferenceDecoder {
 public:
  explicit ReferenceDecoder(const Runtime& runtime)
      : format_(runtime.object_reader().reference_format()),
        resolver_(format_.needs_resolving ? &runtime.object_reader() : nullptr) {}

  /// The size of a reference in a field or element.
  unsigned width() const { return format_.bytes; }
  std::uint64_t alignment() const { return format_.alignment; }

  /// The object that the reference at `slot` refers to. `Stored` is an integer of its width.
  template <class Stored>
  [[gnu::always_inline]] Address target_of(Stored stored, Address slot) const {
    if (stored == 0) return {};
    const Address pointer(format_.base + (std::uint64_t{stored} << format_.shift));
    if (resolver_ != nullptr) [[unlikely]]
      return resolver_->resolve(pointer, slot);
    return pointer;
  }
  /// The same from its bytes, for a loop that is not specialized by width.
  [[gnu::always_inline]] Address target_at(const std::uint8_t* bytes, Address slot) const {
    return target_of(width() == 4 ? load<std::uint32_t>(bytes) : load<std::uint64_t>(bytes), slot);
  }
  /// What a field would hold to refer to `target`.
  std::uint64_t as_stored(Address target) const {
    return (target.value() - format_.base) >> format_.shift;
  }

  /// How much of an array's start the next two read.
  std::uint64_t array_header_bytes() const {
    return format_.elements_pointer_offset != 0 ? format_.elements_pointer_offset + kWord
                                                : format_.array_length_offset + 4;
  }
  /// Whether only Object can tell the length and the elements of an array whose header ends at
  /// `end`.
  bool is_split(const std::uint8_t* array, Address end) const {
    return format_.splits_arrays &&
           (length_of(array) == 0 ||
            (format_.elements_pointer_offset != 0 &&
             load<Address>(array + format_.elements_pointer_offset) != end));
  }
  std::uint32_t length_of(const std::uint8_t* array) const {
    return load<std::uint32_t>(array + format_.array_length_offset);
  }

 private:
  ReferenceFormat format_;
  const ObjectReader* resolver_;
};

/// Where an element lies, from the start of its array. The index may be the length.
inline std::uint64_t element_offset(const JavaClass& array, std::uint64_t index) {
  return array.fixed_bytes + index * array.element_bytes;
}

/// The reverse; nothing in the header.
inline std::optional<std::uint64_t> element_index(const JavaClass& array, std::uint64_t offset) {
  if (offset < element_offset(array, 0)) return std::nullopt;
  return (offset - element_offset(array, 0)) / array.element_bytes;
}

}  // namespace vmcore
