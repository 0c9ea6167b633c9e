#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native_image/image/layout_word.hpp"
#include "vmcore/base/cursor.hpp"
#include "vmcore/memory/address_space.hpp"

namespace vmcore::native_image {

/// The elements of an array. It may own them, and so cannot be copied.
class ArrayBytes {
 public:
  ArrayBytes() = default;
  ArrayBytes(const AddressSpace& memory, Address start, std::uint64_t size)
      : start_(start), bytes_(memory.bytes(start, size, gathered_)) {}
  ArrayBytes(ArrayBytes&&) = default;
  ArrayBytes& operator=(ArrayBytes&&) = default;

  Bytes bytes() const { return bytes_; }
  Cursor cursor() const { return Cursor(bytes_, start_); }

 private:
  Address start_;
  std::vector<std::uint8_t> gathered_;
  Bytes bytes_;
};

/// The header of a chunk, as absolute addresses.
struct ChunkHeader {
  Address end;
  Address top;
  Address next;
  Address previous;
  bool has_space = false;
};

/// An isolate's heap base, and the offsets without which nothing in it can be read. They belong to
/// the image and not to a release, so all are probed. This reads objects without a class table.
struct Image {
  /// Nothing unless the image heap starts at `first_chunk`, with 8-byte references.
  static std::optional<Image> probe(const AddressSpace& memory, Address first_chunk);

  const AddressSpace* memory = nullptr;
  Address base;
  Address first_chunk;
  std::uint64_t chunk_bytes = 0;
  std::uint64_t previous_offset = 0;  ///< in a chunk's header; the other fields lie around it
  std::uint64_t first_object_offset = 0;
  Address class_hub;
  Address string_hub;
  Address byte_array_hub;
  std::uint32_t name_offset = 0;
  std::uint32_t layout_offset = 0;
  /// Of the first reference in an instance, such as String.value.
  std::uint32_t first_reference = 0;

  /// Otherwise each class has its own place for the identity hash.
  bool has_hash_in_header() const { return first_reference != kWord; }
  std::uint32_t first_field() const { return has_hash_in_header() ? kLengthOffset : kWord; }

  /// Zero where the core has none.
  std::uint64_t word(Address address) const {
    return memory->try_read<std::uint64_t>(address).value_or(0);
  }
  Address decode(std::uint64_t stored) const { return stored != 0 ? base + stored : Address(); }
  /// As it is stored, so it does not follow a copy. Null where the core has none.
  Address reference(Address slot) const { return decode(word(slot)); }
  /// Null unless a hub's offset is at `object`.
  Address hub_of(Address object) const;
  LayoutWord layout_of(Address hub) const {
    return {memory->try_read<std::uint32_t>(hub + layout_offset).value_or(0)};
  }
  /// Zero unless an object is there.
  std::uint64_t size_of(Address object) const;
  /// Empty unless an object is there.
  std::string class_name_of(Address object) const;
  /// Empty unless a String is there.
  std::string text_of(Address string) const;

  // These throw CorruptData.
  ArrayBytes elements_of(Address array) const;
  ChunkHeader chunk_at(Address chunk) const;
};

}  // namespace vmcore::native_image
