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
};

struct ObjectHeader {
  const JavaClass* java_class = nullptr;
  std::uint64_t bytes = 0;
  std::uint32_t length = 0;  ///< of an array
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
  /// Where an array's first element is.
  virtual Address elements_of(Address array, const JavaClass& type) const {
    return array + type.fixed_bytes;
  }
  /// Nothing where a String is the whole of its array, in the encoding that its `coder` gives.
  virtual std::optional<StringExtent> string_extent(Address /*string*/) const {
    return std::nullopt;
  }
};

}  // namespace vmcore
