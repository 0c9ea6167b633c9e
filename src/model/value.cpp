#include "vmcore/model/value.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

struct KindFacts {
  std::string_view name;
  char descriptor;
  unsigned size;
};

constexpr std::array<KindFacts, 9> kKinds{{{"boolean", 'Z', 1},
                                           {"byte", 'B', 1},
                                           {"char", 'C', 2},
                                           {"short", 'S', 2},
                                           {"int", 'I', 4},
                                           {"long", 'J', 8},
                                           {"float", 'F', 4},
                                           {"double", 'D', 8},
                                           {"reference", 'L', 8}}};

}  // namespace

std::string_view name_of(JavaKind kind) {
  return kKinds.at(static_cast<std::size_t>(kind)).name;
}

unsigned size_of(JavaKind kind) {
  return kKinds.at(static_cast<std::size_t>(kind)).size;
}

JavaKind kind_of_descriptor(std::string_view descriptor) {
  const auto* found = std::ranges::find(kKinds, descriptor.empty() ? 'L' : descriptor.front(),
                                        &KindFacts::descriptor);
  return found == kKinds.end() ? JavaKind::reference
                               : static_cast<JavaKind>(found - kKinds.begin());
}

std::string type_of_descriptor(std::string_view descriptor) {
  const JavaKind kind = kind_of_descriptor(descriptor);
  if (kind != JavaKind::reference) return std::string(name_of(kind));
  if (descriptor.starts_with('L') && descriptor.ends_with(';')) {
    descriptor = descriptor.substr(1, descriptor.size() - 2);
  }
  std::string type(descriptor);
  std::ranges::replace(type, '/', '.');
  return type;
}

std::int64_t Value::integer() const {
  switch (kind) {
    case JavaKind::boolean:
      return static_cast<std::uint8_t>(bits) != 0 ? 1 : 0;
    case JavaKind::int8:
      return static_cast<std::int8_t>(bits);
    case JavaKind::char16:
      return static_cast<std::uint16_t>(bits);
    case JavaKind::int16:
      return static_cast<std::int16_t>(bits);
    case JavaKind::int32:
      return static_cast<std::int32_t>(bits);
    default:
      return static_cast<std::int64_t>(bits);
  }
}

Datum Value::datum() const {
  switch (kind) {
    case JavaKind::boolean:
      return integer() != 0;
    case JavaKind::char16:
      return from_utf16le(Bytes(std::bit_cast<std::array<std::uint8_t, 8>>(bits)).first(2));
    case JavaKind::float32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case JavaKind::float64:
      return std::bit_cast<double>(bits);
    case JavaKind::reference:
      return bits != 0 ? Datum(address()) : Datum();
    default:
      return integer();
  }
}

}  // namespace vmcore
