#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// Bits of the word that starts an object or a hole. The rest of an object's is its J9Class.
struct HeaderBits {
  std::uint64_t flags = 0;  ///< all of an object's
  std::uint64_t hole = 0;
  std::uint64_t one_word_hole = 0;
  std::uint64_t forwarded = 0;  ///< with `hole` too, the object stays where it is
  std::uint64_t hashed = 0;
  std::uint64_t moved = 0;  ///< since it was hashed, so that the hash is stored in it
};

/// Decodes references and object headers, in whichever of its two widths the VM ran with.
class Objects {
 public:
  explicit Objects(const Vm& vm);

  const ReferenceFormat& format() const { return format_; }
  const HeaderBits& bits() const { return bits_; }
  /// Where an instance's fields start, and where most arrays' elements do.
  std::uint64_t header_bytes() const { return header_bytes_; }
  std::uint64_t array_header_bytes() const { return array_header_bytes_; }
  /// The header of an array that is empty or in arraylets, which has its length after a zero.
  std::uint64_t split_header_bytes() const { return split_header_bytes_; }

  /// Throws CorruptData.
  ObjectHeader header_of(Address object) const;
  /// Nothing unless a valid header is there.
  std::optional<ObjectHeader> try_header_of(Address object) const;
  /// The header of the `type` at `object`, which `has_hash` once it has moved. `length`, if given,
  /// replaces an array's.
  std::optional<ObjectHeader> header_as(const JavaClass& type, Address object, bool has_hash,
                                        std::optional<std::int32_t> length = {}) const;
  std::uint64_t instance_bytes(const JavaClass& type, bool has_hash) const;
  /// The room for an object of so many bytes.
  std::uint64_t padded(std::uint64_t bytes) const {
    return align_up(std::max(bytes, minimum_bytes_), format_.alignment);
  }
  ElementRun elements_from(Address array, const JavaClass& type, std::uint64_t index) const;

  std::optional<std::uint64_t> first_word(Address object) const;
  /// Where the object is now, if a collector has just copied it.
  Address current(Address object) const;
  /// The object that a field or element refers to.
  Address in_heap_slot(Address slot) const;
  /// The same for a static or another place outside the heap, which is never compressed.
  Address in_root(Address slot) const;

 private:
  /// An array's size without a hash or padding.
  struct Spine {
    std::uint64_t header_bytes = 0;
    std::uint64_t data_bytes = 0;
    std::uint64_t outside_bytes = 0;
  };

  void read_array_shapes(const Capability& shapes, const Capability& fields);
  std::optional<Spine> spine_of_arraylets(Address array, std::uint64_t data_bytes) const;
  Address leaf_of(Address array, std::uint64_t index) const;

  const Vm& vm_;
  ReferenceFormat format_;
  HeaderBits bits_;
  std::uint64_t header_bytes_ = 0;
  std::uint64_t array_header_bytes_ = 0;
  std::uint64_t split_header_bytes_ = 0;
  std::uint64_t minimum_bytes_ = 0;
  std::uint64_t leaf_bytes_ = 0;  // zero if this collector makes no arraylets
  Member split_length_;
  Member hash_offset_;
};

}  // namespace vmcore::openj9
