#pragma once

#include <optional>
#include <string>

#include "vmcore/model/object.hpp"

namespace vmcore {

struct Place {
  Address address;
  PlaceKind kind = PlaceKind::unmapped;
  std::string description;  ///< completes the sentence "the address is ..."
  Presence presence = Presence::unmapped;
  /// From the start of the object or area, from a library's base, or else within the mapped file.
  std::optional<std::uint64_t> offset;

  Address object;
  const JavaClass* java_class = nullptr;
  std::optional<std::string> field;
  const Module* module = nullptr;
};

Place whatis(const Runtime& runtime, Address address, Findings& findings);

/// The name of the field or element at `offset` of an object; nothing in its header or padding.
std::optional<std::string> field_at(const Object& object, std::uint64_t offset);

}  // namespace vmcore
