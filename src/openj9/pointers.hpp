#pragma once

#include "vmcore/base/text.hpp"
#include "vmcore/layout/struct_ptr.hpp"

namespace vmcore::openj9 {

/// Follows a J9SRP or J9WSRP: the distance from the field itself to its target, or zero for null.
inline StructPtr follow_relative(const StructPtr& owner, Member member) {
  const Address field = owner.address_of(member);
  const std::int64_t distance = owner.memory().integer(field, member.width, true);
  return {owner.memory(), distance != 0 ? field + distance : Address()};
}

/// The text of a J9UTF8, whose bytes follow its `length`.
inline std::string read_utf8(const StructPtr& string, Member length) {
  std::vector<std::uint8_t> scratch;
  return from_modified_utf8(
      as_text(string.memory().bytes(string.address_of(length) + length.width,
                                    static_cast<std::uint16_t>(string.integer(length)), scratch)));
}

}  // namespace vmcore::openj9
