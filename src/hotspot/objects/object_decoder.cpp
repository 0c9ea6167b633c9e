#include "hotspot/objects/object_decoder.hpp"

#include "base/prefetch.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/memory/memory_window.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {
namespace {

// So many loads are started before any is needed, since most miss the cache.
constexpr std::size_t kHeadersAtOnce = 64;

HeaderFormat read_header_format(const Vm& vm, const Capability& fields) {
  constexpr std::uint64_t kLargestAlignment = 256;
  const Flags& flags = vm.vm_flags();
  HeaderFormat format;
  format.alignment = flags.integer("ObjectAlignmentInBytes").value_or(0);
  if (!std::has_single_bit(format.alignment) || format.alignment < kWord ||
      format.alignment > kLargestAlignment) {
    throw CorruptData(Address(),
                      fmt::format("the flag ObjectAlignmentInBytes is {}", format.alignment));
  }
  if (flags.is_on("UseCompactObjectHeaders")) {
    format.class_pointer = ClassPointer::in_mark;
    format.mark_class_shift = fields.constant("markWord::klass_shift") & 63;
  } else if (flags.integer("UseCompressedClassPointers").value_or(1) == 0) {
    // A VM without the flag always compresses them.
    format.class_pointer = ClassPointer::wide;
  }
  return format;
}

}  // namespace

ObjectDecoder::ObjectDecoder(const Vm& vm)
    : memory_(vm.memory()),
      classes_(vm.classes()),
      heap_(vm.references().heap_range()),
      reference_bytes_(vm.references().width()),
      sizes_(classes_.size()),
      mirrors_(classes_.boot_class("java.lang.Class")),
      stack_chunks_(classes_.boot_class("jdk.internal.vm.StackChunk")) {
  const Capability fields = vm.capability("objects");
  format_ = read_header_format(vm, fields);
  mirror_size_offset_ = fields.static_integer("java_lang_Class::_oop_size_offset");
  mirror_class_offset_ = fields.static_integer("java_lang_Class::_klass_offset");
  if (stack_chunks_ != nullptr) {
    // Without the field, chunks decode as damage and other objects are unharmed.
    vm.findings().attempt("class StackChunk", [&] {
      const JavaField* size = find_instance_field(vm, *stack_chunks_, "size");
      if (size == nullptr) throw CorruptData(stack_chunks_->address, "it has no field size");
      chunk_size_offset_ = size->offset;
    });
  }

  if (format_.class_pointer != ClassPointer::wide) {
    class_base_ = fields.static_pointer("CompressedKlassPointers::_base").address();
    class_shift_ = fields.static_integer("CompressedKlassPointers::_shift") & 63;
  }
  for (const JavaClass& each : classes_) {
    const bool sizes_itself = &each == mirrors_ || &each == stack_chunks_;
    SizeTable::Rule rule{(each.address - class_base_) >> class_shift_,
                         sizes_itself ? SizeTable::kNeedsCare : each.fixed_bytes};
    rule.element_bytes = each.element_bytes;
    rule.class_id = each.id;
    sizes_.add(rule);
  }
}

DecodedObject ObjectDecoder::decode(Address object) const {
  DecodedObject decoded;
  std::array<std::uint8_t, 2 * kWord> header{};
  if (!memory_.try_copy(object,
                        std::span(header).first(
                            format_.class_pointer == ClassPointer::in_mark ? kWord : 2 * kWord))) {
    decoded.error = HeaderError::missing_memory;
    return decoded;
  }
  decoded.mark = load<std::uint64_t>(header.data());
  decoded.class_key = format_.class_key(header.data());
  const SizeTable::Rule& rule = rule_at(header.data());
  if (rule.key == 0) {
    decoded.error = HeaderError::bad_class;
    return decoded;
  }
  decoded.java_class = &classes_[rule.class_id];
  read_size(object, decoded);
  return decoded;
}

DecodedObject ObjectDecoder::decode_as(Address object, const JavaClass& java_class) const {
  DecodedObject decoded;
  decoded.java_class = &java_class;
  decoded.class_key = (java_class.address - class_base_) >> class_shift_;
  read_size(object, decoded);
  return decoded;
}

void ObjectDecoder::decode_many(std::span<const Address> addresses,
                                std::span<HeapObject> objects) const {
  MemoryWindow memory(memory_);
  const SizeTable::View sizes = sizes_.view();
  const HeaderFormat format = format_;
  const AddressRange heap = heap_;
  std::array<const std::uint8_t*, kHeadersAtOnce> headers{};
  for (std::size_t first = 0; first < addresses.size(); first += kHeadersAtOnce) {
    const std::size_t count = std::min(kHeadersAtOnce, addresses.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      headers[i] = memory.find(addresses[first + i], HeaderFormat::kLongest);
      load_early(headers[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Address address = addresses[first + i];
      // Member by member: a whole struct is built on the stack and read back, which stalls.
      HeapObject& object = objects[first + i];
      object.address = address;
      object.bytes = 0;
      object.class_id = 0;
      if (!heap.contains(address) || (address.value() & (format.alignment - 1)) != 0) continue;
      if (headers[i] != nullptr) {
        const SizeTable::Rule& rule = sizes.find(format.class_key(headers[i]));
        const std::uint64_t length = load<std::uint32_t>(headers[i] + format.length_offset());
        const std::uint64_t bytes =
            align_up(rule.fixed_bytes + length * rule.element_bytes, format.alignment);
        // Fewer elements than bytes, so the length is possible too.
        if (bytes <= INT32_MAX && bytes <= heap.end - address) [[likely]] {
          object.bytes = bytes;
          object.class_id = rule.class_id;
          continue;
        }
      }
      if (const DecodedObject decoded = decode(address))
        object = {address, decoded.bytes, decoded.java_class->id};
    }
  }
}

void ObjectDecoder::classes_of(std::span<const Address> objects, std::span<ClassId> classes) const {
  // Copies, which no store to `classes` can change.
  const SizeTable::View sizes = sizes_.view();
  const HeaderFormat format = format_;
  MemoryWindow memory(memory_);
  std::array<const std::uint8_t*, kHeadersAtOnce> headers{};
  for (std::size_t first = 0; first < objects.size(); first += kHeadersAtOnce) {
    const std::size_t count = std::min(kHeadersAtOnce, objects.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      headers[i] = memory.find(objects[first + i], HeaderFormat::kLongest);
      load_early(headers[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      classes[first + i] = headers[i] != nullptr ? sizes.find(format.class_key(headers[i])).class_id
                                                 : read(objects[first + i]).java_class->id;
    }
  }
}

void ObjectDecoder::read_size(Address object, DecodedObject& decoded) const {
  const JavaClass* type = decoded.java_class;
  decoded.bytes = type->fixed_bytes;
  if (type->is_array || type == mirrors_ || type == stack_chunks_) {
    const std::uint64_t offset =
        type->is_array ? format_.length_offset()
                       : (type == mirrors_ ? mirror_size_offset_ : chunk_size_offset_);
    const std::optional<std::uint32_t> stored = memory_.try_read<std::uint32_t>(object + offset);
    const std::uint64_t count = stored.value_or(0);
    if (type->is_array) {
      decoded.length = stored.value_or(0);
      decoded.bytes += count * type->element_bytes;
    } else if (type == mirrors_) {
      decoded.bytes = count * kWord;
    } else {
      // The stack, then a bitmap with a bit for each place where it could hold a reference.
      decoded.bytes += count * kWord + align_up(count * kWord / reference_bytes_, 64) / 8;
    }
    if (count > INT32_MAX || decoded.bytes < type->fixed_bytes || offset == 0)
      decoded.error = HeaderError::bad_size;
    if (!stored) decoded.error = HeaderError::missing_memory;
  }
  decoded.bytes = align_up(decoded.bytes, format_.alignment);
  if (decoded && decoded.bytes > heap_.end - object) decoded.error = HeaderError::bad_size;
}

std::string ObjectDecoder::describe_error(Address object, const DecodedObject& decoded) const {
  if (decoded.error == HeaderError::missing_memory) {
    return fmt::format("the object at {} is {}", object, describe(memory_.presence(object)));
  }
  if (decoded.java_class == nullptr) {
    return fmt::format("the header at {} has {:#x} for its class, which is no class", object,
                       decoded.class_key);
  }
  if (decoded.java_class->is_array) {
    return fmt::format("the {} at {} has the impossible length {}", decoded.java_class->name,
                       object, static_cast<std::int32_t>(decoded.length));
  }
  if (decoded.java_class != mirrors_ && decoded.java_class != stack_chunks_) {
    return fmt::format("the {} at {} has no room for its {} bytes", decoded.java_class->name,
                       object, decoded.bytes);
  }
  return fmt::format("the {} at {} has the impossible size {}", decoded.java_class->name, object,
                     decoded.bytes);
}

ObjectHeader ObjectDecoder::read(Address object) const {
  if (!heap_.contains(object) || object.value() % format_.alignment != 0) {
    throw CorruptData(object, fmt::format("{} is not the address of an object", object));
  }
  const DecodedObject decoded = decode(object);
  if (decoded.error == HeaderError::missing_memory) memory_.fault(object, 3 * kWord);
  if (!decoded) throw CorruptData(object, describe_error(object, decoded));
  return decoded;
}

const JavaClass* ObjectDecoder::class_of_mirror(Address mirror) const {
  return classes_.at(memory_.pointer(mirror + mirror_class_offset_));
}

}  // namespace vmcore::hotspot
