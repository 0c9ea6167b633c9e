#include "openj9/objects.hpp"

#include <limits>

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {

Objects::Objects(const Vm& vm) : vm_(vm) {
  constexpr std::uint64_t kLargestShift = 8;
  constexpr std::uint64_t kLargestHeader = 64;
  const bool is_compressed = vm.compresses_references();
  const Capability shapes = vm.capability(is_compressed ? "compressed_objects" : "full_objects");
  const Capability fields = vm.capability("objects");
  const StructPtr java_vm = vm.java_vm();
  const auto setting = [&](std::string_view key, std::uint64_t limit) -> std::uint64_t {
    return fields.has(key)
               ? checked_count(java_vm.integer(fields.member(key)), limit, java_vm.address(), key)
               : 0;
  };
  // Newer VMs choose an array's header by the collector.
  const auto array_header = [&](std::string_view chosen, std::string_view fixed) {
    const std::uint64_t bytes = setting(chosen, kLargestHeader);
    return bytes != 0 ? bytes : shapes.size_of(fixed);
  };

  header_bytes_ = shapes.size_of("J9Object");
  array_header_bytes_ =
      array_header("J9JavaVM::contiguousIndexableHeaderSize", "J9IndexableObjectContiguous");
  split_header_bytes_ =
      array_header("J9JavaVM::discontiguousIndexableHeaderSize", "J9IndexableObjectDiscontiguous");
  length_ = shapes.member("J9IndexableObjectContiguous::size");
  split_length_ = shapes.member("J9IndexableObjectDiscontiguous::size");
  if (setting("J9JavaVM::isIndexableDataAddrPresent", 1) != 0) {
    data_address_ = shapes.optional_member("J9IndexableObjectWithDataAddressContiguous::dataAddr");
  }
  minimum_bytes_ = fields.constant("J9Consts::J9_GC_MINIMUM_OBJECT_SIZE");
  flag_bits_ =
      static_cast<std::uint64_t>(fields.constant("J9Consts::J9_REQUIRED_CLASS_ALIGNMENT")) - 1;
  if (fields.has("MM_ForwardedHeader::OMR_FORWARDED_TAG")) {
    forwarded_tag_ = fields.constant("MM_ForwardedHeader::OMR_FORWARDED_TAG");
  }

  format_.array_length_offset = length_.offset;
  if (!is_compressed) return;
  format_.bytes = 4;
  format_.shift = checked_count(java_vm.integer(fields.member("J9JavaVM::compressedPointersShift")),
                                kLargestShift, java_vm.address(), "the references' shift");
  format_.alignment = std::max(kWord, std::uint64_t{1} << format_.shift);
}

std::uint64_t Objects::class_word(Address object) const {
  return vm_.memory().integer(object, format_.bytes, false);
}

ObjectHeader Objects::header_of(Address object) const {
  const JavaClass* type = object.value() % kWord == 0
                              ? vm_.classes().at(Address(class_word(object) & ~flag_bits_))
                              : nullptr;
  if (type == nullptr) {
    throw CorruptData(object, fmt::format("no object of a known class is at {}", object));
  }
  ObjectHeader header{type, type->fixed_bytes};
  if (type->is_array) {
    // The header of an empty array, or of one in arraylets, has a zero where the length would be.
    const StructPtr array = vm_.at(object);
    const bool is_whole = array.integer(length_) != 0;
    header.length =
        checked_count(array.integer(is_whole ? length_ : split_length_),
                      std::numeric_limits<std::int32_t>::max(), object, "the length of the array");
    header.bytes = (is_whole ? array_header_bytes_ : split_header_bytes_) +
                   std::uint64_t{header.length} * type->element_bytes;
  }
  header.bytes = align_up(std::max(header.bytes, minimum_bytes_), format_.alignment);
  return header;
}

Address Objects::elements_of(Address array) const {
  const StructPtr header = vm_.at(array);
  if (header.integer(length_) == 0) {
    if (header.integer(split_length_) == 0) return array + split_header_bytes_;
    throw InputError(FindingKind::unsupported_array,
                     fmt::format("the array at {} is split into arraylets, which are not read; "
                                 "jdmpview shows its elements",
                                 array));
  }
  // A large array's elements may lie outside the heap.
  const Address data = data_address_ ? header.pointer(*data_address_) : Address();
  return data ? data : array + array_header_bytes_;
}

Address Objects::current(Address object) const {
  constexpr std::uint64_t kForwardedToItself = 1;
  const std::uint64_t word = vm_.memory().try_read<std::uint64_t>(object).value_or(0);
  if (!object || (word & forwarded_tag_) == 0 || (word & kForwardedToItself) != 0) return object;
  const Address copy(word & ~(kWord - 1));
  return vm_.memory().view(copy).empty() ? object : copy;
}

Address Objects::in_heap_slot(Address slot) const {
  const std::uint64_t stored = vm_.memory().integer(slot, format_.bytes, false);
  return current(Address(stored << format_.shift));
}

Address Objects::in_root(Address slot) const {
  return current(vm_.memory().pointer(slot));
}

}  // namespace vmcore::openj9
