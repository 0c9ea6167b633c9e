#include "hotspot/classes/field_records.hpp"

#include <array>

#include "hotspot/classes/metadata.hpp"

namespace vmcore::hotspot {

std::vector<FieldRecord> read_field_array(Cursor array) {
  constexpr unsigned kInjected = 0x400;
  constexpr unsigned kHasGenericSignature = 0x800;
  constexpr unsigned kOffsetTagBits = 2;
  std::vector<FieldRecord> records;
  // Each generic signature takes one more u2 at the end of the array.
  for (std::size_t trailing = 0; array.remaining() > trailing;) {
    const auto [access, name, signature, initial, low, high] =
        array.read<std::array<std::uint16_t, 6>>();
    records.push_back({name, signature, (std::uint32_t{high} << 16 | low) >> kOffsetTagBits, access,
                       (access & kInjected) != 0, initial});
    if ((access & kHasGenericSignature) != 0) trailing += 2;
  }
  for (FieldRecord& record : records) {
    if ((record.access & kHasGenericSignature) != 0 && !array.at_end())
      record.generic_signature_index = array.read<std::uint16_t>();
  }
  return records;
}

std::vector<FieldRecord> read_field_stream(Cursor stream) {
  constexpr unsigned kHasConstant = 1;
  constexpr unsigned kInjected = 2;
  constexpr unsigned kHasGenericSignature = 4;
  constexpr unsigned kHasContentionGroup = 16;
  const auto next = [&] { return read_unsigned5(stream, 1); };
  std::uint64_t count = next();
  count += next();
  std::vector<FieldRecord> records;
  for (; count > 0; --count) {
    FieldRecord& record = records.emplace_back(FieldRecord{next(), next(), next(), next()});
    const std::uint32_t flags = next();
    record.injected = (flags & kInjected) != 0;
    if ((flags & kHasConstant) != 0) record.constant_index = next();
    if ((flags & kHasGenericSignature) != 0) record.generic_signature_index = next();
    if ((flags & kHasContentionGroup) != 0) next();
  }
  return records;
}

}  // namespace vmcore::hotspot
