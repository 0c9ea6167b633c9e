#include "openj9/objects.hpp"

#include <bit>

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::openj9 {
namespace {

/// Zero if this VM has no such setting.
std::uint64_t vm_setting(const Vm& vm, const Capability& fields, std::string_view key,
                         std::uint64_t limit) {
  const StructPtr java_vm = vm.java_vm();
  return fields.has(key)
             ? checked_count(java_vm.integer(fields.member(key)), limit, java_vm.address(), key)
             : 0;
}

}  // namespace

Objects::Objects(const Vm& vm) : vm_(vm) {
  constexpr std::uint64_t kLargestShift = 8;
  const bool is_compressed = vm.compresses_references();
  const Capability shapes = vm.capability(is_compressed ? "compressed_objects" : "full_objects");
  const Capability fields = vm.capability("objects");
  const auto bits = [&](std::string_view key) -> std::uint64_t { return fields.constant(key); };
  header_bytes_ = shapes.size_of("J9Object");
  minimum_bytes_ = bits("J9Consts::J9_GC_MINIMUM_OBJECT_SIZE");
  hash_offset_ = fields.member("J9Class::backfillOffset");
  bits_ = {.flags = bits("J9Consts::J9_REQUIRED_CLASS_ALIGNMENT") - 1,
           .hole = bits("J9Consts::J9_GC_OBJ_HEAP_HOLE"),
           .one_word_hole = bits("J9Consts::J9_GC_SINGLE_SLOT_HOLE"),
           .hashed = bits("J9Object::OBJECT_HEADER_HAS_BEEN_HASHED_IN_CLASS"),
           .moved = bits("J9Object::OBJECT_HEADER_HAS_BEEN_MOVED_IN_CLASS")};
  if (fields.has("MM_ForwardedHeader::OMR_FORWARDED_TAG"))
    bits_.forwarded = bits("MM_ForwardedHeader::OMR_FORWARDED_TAG");
  read_array_shapes(shapes, fields);
  if (!is_compressed) return;
  format_.bytes = 4;
  format_.shift = vm_setting(vm, fields, "J9JavaVM::compressedPointersShift", kLargestShift);
  format_.alignment = std::max(kWord, std::uint64_t{1} << format_.shift);
}

void Objects::read_array_shapes(const Capability& shapes, const Capability& fields) {
  constexpr std::uint64_t kLargestHeader = 64;
  constexpr std::uint64_t kSmallestLeaf = 256;
  // Newer VMs choose an array's header by the collector.
  const auto array_header = [&](std::string_view chosen, std::string_view fixed) {
    const std::uint64_t bytes = vm_setting(vm_, fields, chosen, kLargestHeader);
    return bytes != 0 ? bytes : shapes.size_of(fixed);
  };
  array_header_bytes_ =
      array_header("J9JavaVM::contiguousIndexableHeaderSize", "J9IndexableObjectContiguous");
  split_header_bytes_ =
      array_header("J9JavaVM::discontiguousIndexableHeaderSize", "J9IndexableObjectDiscontiguous");
  format_.array_length_offset = shapes.member("J9IndexableObjectContiguous::size").offset;
  split_length_ = shapes.member("J9IndexableObjectDiscontiguous::size");
  if (vm_setting(vm_, fields, "J9JavaVM::isIndexableDataAddrPresent", 1) != 0) {
    format_.elements_pointer_offset =
        shapes.member("J9IndexableObjectWithDataAddressContiguous::dataAddr").offset;
  }
  const std::uint64_t leaf = vm_.java_vm().integer(fields.member("J9JavaVM::arrayletLeafSize"));
  if (std::has_single_bit(leaf) && leaf >= kSmallestLeaf && leaf <= UINT32_MAX) leaf_bytes_ = leaf;
  format_.splits_arrays = leaf_bytes_ != 0 || format_.elements_pointer_offset != 0;
}

std::optional<std::uint64_t> Objects::first_word(Address object) const {
  if (format_.bytes == kWord) return vm_.memory().try_read<std::uint64_t>(object);
  return vm_.memory().try_read<std::uint32_t>(object);
}

std::uint64_t Objects::instance_bytes(const JavaClass& type, bool has_hash) const {
  const bool grows = has_hash && vm_.at(type.address).integer(hash_offset_) == type.fixed_bytes;
  return padded(type.fixed_bytes + (grows ? kWord : 0));
}

Address Objects::leaf_of(Address array, std::uint64_t index) const {
  return Address(first_word(array + split_header_bytes_ + index * format_.bytes).value_or(0)
                 << format_.shift);
}

/// A spine has a pointer to each leaf, and may end in the last leaf, if that is not full.
std::optional<Objects::Spine> Objects::spine_of_arraylets(Address array,
                                                          std::uint64_t data_bytes) const {
  if (leaf_bytes_ == 0) return std::nullopt;
  const std::uint64_t leaves = (data_bytes + leaf_bytes_ - 1) / leaf_bytes_;
  Spine spine{split_header_bytes_ + leaves * format_.bytes + format_.alignment - format_.bytes, 0,
              leaves * leaf_bytes_};
  const Address last = leaf_of(array, leaves - 1);
  if (last > array && last - array <= spine.header_bytes) {
    spine.data_bytes = data_bytes % leaf_bytes_;
    spine.outside_bytes -= leaf_bytes_;
  }
  return spine;
}

std::optional<ObjectHeader> Objects::header_as(const JavaClass& type, Address object, bool has_hash,
                                               std::optional<std::int32_t> length) const {
  if (!type.is_array) {
    if (type.fixed_bytes == 0) return std::nullopt;
    return ObjectHeader{&type, instance_bytes(type, has_hash)};
  }
  const AddressSpace& memory = vm_.memory();
  // The header of an empty array, or of one in arraylets, has a zero where the length would be.
  if (!length) length = memory.try_read<std::int32_t>(object + format_.array_length_offset);
  const bool is_whole = length != 0;
  if (!is_whole) length = memory.try_read<std::int32_t>(object + split_length_.offset);
  if (length.value_or(-1) < 0) return std::nullopt;
  const std::uint64_t data_bytes = static_cast<std::uint64_t>(*length) * type.element_bytes;
  std::optional spine = Spine{is_whole ? array_header_bytes_ : split_header_bytes_, data_bytes};
  if (!is_whole && *length != 0) {
    spine = spine_of_arraylets(object, data_bytes);
  } else if (is_whole && format_.elements_pointer_offset != 0) {
    const Address data =
        memory.try_read<Address>(object + format_.elements_pointer_offset).value_or(Address());
    if (data && data != object + array_header_bytes_)
      spine = {array_header_bytes_, 0, align_up(data_bytes, kWord)};
  }
  if (!spine) return std::nullopt;
  const std::uint64_t bytes = spine->header_bytes + align_up(spine->data_bytes, kWord);
  const bool grows = has_hash && align_up(spine->header_bytes + spine->data_bytes, 4) == bytes;
  return ObjectHeader{&type, padded(bytes + (grows ? kWord : 0)) + spine->outside_bytes,
                      static_cast<std::uint32_t>(*length), spine->outside_bytes};
}

std::optional<ObjectHeader> Objects::try_header_of(Address object) const {
  const std::optional<std::uint64_t> word =
      object.value() % kWord == 0 ? first_word(object) : std::nullopt;
  if (!word || ((*word & bits_.hole) != 0) != ((*word & bits_.forwarded) != 0)) return std::nullopt;
  const JavaClass* type = vm_.classes().at(Address(*word & ~bits_.flags));
  return type != nullptr ? header_as(*type, object, (*word & bits_.moved) != 0) : std::nullopt;
}

ObjectHeader Objects::header_of(Address object) const {
  if (const std::optional<ObjectHeader> header = try_header_of(object)) return *header;
  if (!first_word(object)) vm_.memory().fault(object, format_.bytes);
  throw CorruptData(object, fmt::format("no valid object is at {}", object));
}

ElementRun Objects::elements_from(Address array, const JavaClass& type, std::uint64_t index) const {
  const AddressSpace& memory = vm_.memory();
  const std::uint64_t offset = index * type.element_bytes;
  if (memory.read<std::uint32_t>(array + format_.array_length_offset) != 0) {
    const Address data = format_.elements_pointer_offset != 0
                             ? memory.pointer(array + format_.elements_pointer_offset)
                             : Address();
    return {(data ? data : array + array_header_bytes_) + offset};
  }
  if (leaf_bytes_ == 0) return {array + split_header_bytes_ + offset};
  return {leaf_of(array, offset / leaf_bytes_) + offset % leaf_bytes_,
          (leaf_bytes_ - offset % leaf_bytes_) / type.element_bytes};
}

Address Objects::current(Address object) const {
  const std::uint64_t word = vm_.memory().try_read<std::uint64_t>(object).value_or(0);
  if (!object || (word & bits_.forwarded) == 0 || (word & bits_.hole) != 0) return object;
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
