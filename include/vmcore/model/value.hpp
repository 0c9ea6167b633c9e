#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vmcore/base/datum.hpp"

namespace vmcore {

enum class JavaKind : std::uint8_t {
  boolean,
  int8,
  char16,
  int16,
  int32,
  int64,
  float32,
  float64,
  reference,
};

/// "boolean", "byte", "char", "short", "int", "long", "float", "double" or "reference".
std::string_view name_of(JavaKind kind);
/// The size of a primitive; that of a full-width pointer for a reference.
unsigned size_of(JavaKind kind);

/// The kind of a descriptor such as "I" or "Ljava/lang/String;".
JavaKind kind_of_descriptor(std::string_view descriptor);
/// The type of a descriptor as Class.getName() gives it.
std::string type_of_descriptor(std::string_view descriptor);

/// A Java value. A reference holds the object's address, already decoded.
struct Value {
  JavaKind kind = JavaKind::reference;
  std::uint64_t bits = 0;

  Address address() const { return Address(bits); }
  /// The value of an integral kind, narrowed and signed as Java has it.
  std::int64_t integer() const;
  /// A char is a string of one character, and a null reference is null.
  Datum datum() const;
};

}  // namespace vmcore
