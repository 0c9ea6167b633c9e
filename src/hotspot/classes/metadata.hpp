#pragma once

#include <string>
#include <vector>

#include "hotspot/vm.hpp"
#include "vmcore/base/cursor.hpp"

namespace vmcore::hotspot {

/// Reads the small structures that all class metadata is made of.
class Metadata {
 public:
  explicit Metadata(const Vm& vm);

  /// A Symbol's text as valid UTF-8.
  std::string symbol(Address symbol) const;
  /// The same in modified UTF-8, as it is stored.
  std::string raw_symbol(Address symbol) const;
  /// The Symbol at `index` of the VM's own list, which names injected fields.
  std::string vm_symbol(std::uint64_t index) const;

  StructPtr constant_pool_of(const JavaClass& java_class) const;
  /// The Utf8 entry at `index` of a ConstantPool.
  std::string pool_symbol(const StructPtr& pool, std::uint64_t index) const;

  bool pool_has_entry(const StructPtr& pool, Address entry) const;
  /// The elements of an Array<T> whose T is a number or pointer. May point into `scratch`.
  Cursor array(Address array, unsigned element_bytes, std::vector<std::uint8_t>& scratch) const;
  /// A copy of those of an Array<T>; none for a null array.
  template <class T>
  std::vector<T> elements(Address at) const {
    std::vector<std::uint8_t> scratch;
    std::vector<T> copy;
    for (Cursor data = at ? array(at, sizeof(T), scratch) : Cursor({}); !data.at_end();)
      copy.push_back(data.read<T>());
    return copy;
  }

 private:
  const AddressSpace& memory_;
  Member symbol_length_;
  Member symbol_body_;
  Member array_length_;
  Member array_data_;
  Member constants_;
  Member pool_length_;
  std::uint64_t pool_size_;
  Address vm_symbols_;
  std::uint64_t vm_symbol_count_;
};

/// Reads HotSpot's UNSIGNED5 number. Streams that avoid zero bytes have a `bias` of 1.
std::uint32_t read_unsigned5(Cursor& stream, unsigned bias);

}  // namespace vmcore::hotspot
