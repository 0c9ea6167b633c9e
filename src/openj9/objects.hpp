#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// Decodes references and object headers, in whichever of its two widths the VM ran with.
class Objects {
 public:
  explicit Objects(const Vm& vm);

  const ReferenceFormat& format() const { return format_; }
  /// Where an instance's fields start, and where most arrays' elements do.
  std::uint64_t header_bytes() const { return header_bytes_; }
  std::uint64_t array_header_bytes() const { return array_header_bytes_; }

  ObjectHeader header_of(Address object) const;
  /// Throws InputError for an array that the collector has split into arraylets.
  Address elements_of(Address array) const;

  /// The object that a field or element refers to.
  Address in_heap_slot(Address slot) const;
  /// The same for a static or another place outside the heap, which is never compressed.
  Address in_root(Address slot) const;

 private:
  std::uint64_t class_word(Address object) const;
  /// Where the object is now, if the scavenger has just copied it.
  Address current(Address object) const;

  const Vm& vm_;
  ReferenceFormat format_;
  std::uint64_t header_bytes_ = 0;
  std::uint64_t array_header_bytes_ = 0;
  std::uint64_t split_header_bytes_ = 0;
  std::uint64_t minimum_bytes_ = 0;
  std::uint64_t flag_bits_ = 0;
  std::uint64_t forwarded_tag_ = 0;
  Member length_;
  Member split_length_;
  std::optional<Member> data_address_;
};

}  // namespace vmcore::openj9
