#include "formats/jfr/stream.hpp"

#include <algorithm>

#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

/// The VM writes its symbols as it holds them, in modified UTF-8, and other text as it gets it.
std::string from_either_utf8(Bytes bytes) {
  const auto is_nul_or_surrogate = [](std::uint8_t lead, std::uint8_t next) {
    return lead == 0xc0 || (lead == 0xed && next >= 0xa0);
  };
  const bool is_modified = std::ranges::adjacent_find(bytes, is_nul_or_surrogate) != bytes.end();
  return is_modified ? from_modified_utf8(as_text(bytes)) : from_utf8(as_text(bytes));
}

}  // namespace

std::uint64_t Stream::count() {
  const std::uint64_t items = integer(4);
  if (items > remaining()) fail(fmt::format("a list has {} items in {} bytes", items, remaining()));
  return items;
}

StoredString Stream::tagged_string() {
  switch (read<std::uint8_t>()) {
    case kNull:
      return {};
    case kEmpty:
      return {""};
    case kPooled:
      return {.key = integer(8)};
    case kUtf8:
      return {from_either_utf8(take(count()))};
    case kChars:
      return {utf16()};
    case kLatin1:
      return {from_latin1(take(count()))};
    default:
      fail("a string has an unknown encoding");
  }
}

void Stream::skip_tagged_string() {
  switch (read<std::uint8_t>()) {
    case kNull:
    case kEmpty:
      return;
    case kPooled:
      integer(8);
      return;
    case kChars:
      for (std::uint64_t left = count(); left != 0; --left) integer(2);
      return;
    case kUtf8:
    case kLatin1:
      return skip(count());
    default:
      fail("a string has an unknown encoding");
  }
}

std::string Stream::utf() {
  return from_either_utf8(take(big_endian(2)));
}

std::string Stream::utf16() {
  std::vector<std::uint8_t> units(2 * count());
  for (std::size_t i = 0; i < units.size(); i += 2) {
    const std::uint64_t unit = integer(2);
    units[i] = unit;
    units[i + 1] = unit >> 8;
  }
  return from_utf16le(units);
}

void Stream::fail(std::string_view problem) const {
  throw CorruptData(address(), fmt::format("{} at {}", problem, address()));
}

}  // namespace vmcore::jfr
