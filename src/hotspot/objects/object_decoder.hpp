#pragma once

#include "hotspot/objects/size_table.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

enum class ClassPointer { narrow, wide, in_mark };

/// How an object's header is laid out in this VM.
struct HeaderFormat {
  /// How many bytes must be readable for the functions that take a header's bytes.
  static constexpr std::uint64_t kLongest = 24;

  ClassPointer class_pointer = ClassPointer::narrow;
  unsigned mark_class_shift = 0;
  std::uint64_t alignment = 8;

  static constexpr std::uint64_t length_offset(ClassPointer format) {
    return format == ClassPointer::in_mark ? 8 : (format == ClassPointer::narrow ? 12 : 16);
  }
  std::uint64_t length_offset() const { return length_offset(class_pointer); }

  std::uint64_t smallest_object() const {
    return class_pointer == ClassPointer::in_mark ? kWord : 2 * kWord;
  }

  /// The class pointer as it is stored.
  static std::uint64_t class_key(ClassPointer format, unsigned mark_shift,
                                 const std::uint8_t* header) {
    if (format == ClassPointer::in_mark) return load<std::uint64_t>(header) >> mark_shift;
    return format == ClassPointer::narrow ? load<std::uint32_t>(header + kWord)
                                          : load<std::uint64_t>(header + kWord);
  }
  std::uint64_t class_key(const std::uint8_t* header) const {
    return class_key(class_pointer, mark_class_shift, header);
  }
};

enum class HeaderError { none, missing_memory, bad_class, bad_size };

struct DecodedObject : ObjectHeader {
  HeaderError error = HeaderError::none;
  std::uint64_t mark = 0;
  std::uint64_t class_key = 0;  ///< the class pointer as it is stored

  explicit operator bool() const { return error == HeaderError::none; }
};

/// Reads any object's header, wherever it lies.
class ObjectDecoder {
 public:
  explicit ObjectDecoder(const Vm& vm);

  const HeaderFormat& format() const { return format_; }
  const SizeTable& sizes() const { return sizes_; }

  const SizeTable::Rule& rule_at(const std::uint8_t* header) const {
    return sizes_.view().find(format_.class_key(header));
  }

  /// Never throws: what is wrong is in the result.
  DecodedObject decode(Address object) const;
  /// The same for an object whose class is known, though its header has lost it.
  DecodedObject decode_as(Address object, const JavaClass& java_class) const;
  /// The same for many at once, and faster. Where there is no valid header, `bytes` is zero.
  void decode_many(std::span<const Address> addresses, std::span<HeapObject> objects) const;
  /// Faster still, for objects that are known to be valid.
  void classes_of(std::span<const Address> objects, std::span<ClassId> classes) const;
  /// Throws CorruptData unless a valid header is at `object`.
  ObjectHeader read(Address object) const;
  /// Says in words what is wrong with a header.
  std::string describe_error(Address object, const DecodedObject& decoded) const;

  const JavaClass* class_of_mirror(Address mirror) const;
  const JavaClass* class_of_compressed_pointer(std::uint64_t number) const {
    return class_base_ || class_shift_ != 0 ? classes_.at(class_base_ + (number << class_shift_))
                                            : nullptr;
  }

 private:
  void read_size(Address object, DecodedObject& decoded) const;

  const AddressSpace& memory_;
  const ClassTable& classes_;
  AddressRange heap_;
  unsigned reference_bytes_;
  HeaderFormat format_;
  SizeTable sizes_;
  Address class_base_;
  unsigned class_shift_ = 0;
  // The two classes whose instances carry their own size.
  const JavaClass* mirrors_;
  const JavaClass* stack_chunks_;
  std::uint64_t mirror_size_offset_ = 0;
  std::uint64_t mirror_class_offset_ = 0;
  std::uint64_t chunk_size_offset_ = 0;
};

}  // namespace vmcore::hotspot
