#pragma once

#include <optional>

#include "vmcore/model/java_class.hpp"

namespace vmcore {

/// How references and arrays are stored. ReferenceDecoder applies it.
struct ReferenceFormat {
  unsigned bytes = kWord;
  std::uint64_t base = 0;
  unsigned shift = 0;
  std::uint64_t alignment = kWord;
  std::uint64_t array_length_offset = 0;
  /// Whether objects have moved in this dump, so that ObjectReader::resolve() may change an
  /// address.
  bool needs_resolving = false;
  /// Whether an array's elements may lie elsewhere than after its header. Its header then has a
  /// zero for the length, or else a pointer to them.
  bool splits_arrays = false;
  std::uint64_t elements_pointer_offset = 0;  ///< zero if there is no such pointer
};

struct ObjectHeader {
  const JavaClass* java_class = nullptr;
  std::uint64_t bytes = 0;
  std::uint32_t length = 0;         ///< of an array
  std::uint64_t outside_bytes = 0;  ///< the part of `bytes` that does not follow the header
};

/// Elements that lie together.
struct ElementRun {
  Address start;
  std::uint64_t count = UINT32_MAX;  ///< it may reach past the array's end
};

/// The part of its array that a String uses.
struct StringExtent {
  std::uint64_t length = 0;
  bool is_latin1 = false;
};

class ObjectReader {
 public:
  virtual ~ObjectReader() = default;

  virtual ReferenceFormat reference_format() const = 0;
  /// The size of a reference in a field or element.
  unsigned reference_bytes() const { return reference_format().bytes; }
  virtual ObjectHeader read_header(Address object) const = 0;
  /// Reads a field or element. A reference is decoded, and followed if its object has moved.
  virtual Value read_value(Address slot, JavaKind kind) const = 0;

  /// From a decoded pointer to where its object is now; null for a null with metadata. `slot` is
  /// where it is stored, since a collector rewrites one slot after another.
  virtual Address resolve(Address pointer, Address /*slot*/) const { return pointer; }

  /// Reads a static, which a VM may store otherwise than a field.
  virtual Value read_static(Address slot, JavaKind kind) const { return read_value(slot, kind); }
  virtual ElementRun elements_from(Address array, const JavaClass& type,
                                   std::uint64_t index) const {
    return {array + type.fixed_bytes + index * type.element_bytes};
  }
  /// Nothing where a String is the whole of its array, in the encoding that its `coder` gives.
  virtual std::optional<StringExtent> string_extent(Address /*string*/) const {
    return std::nullopt;
  }
};

}  // namespace vmcore
