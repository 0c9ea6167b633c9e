#include "native_image/fields/heap_dump_metadata.hpp"

#include <algorithm>

#include "native_image/fields/declaration.hpp"
#include "native_image/image/pack200.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/finding.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::native_image {
namespace {

struct MetadataCounts {
  std::uint32_t fields;
  std::uint32_t classes;
  std::uint32_t names;
};

std::uint64_t read_number(Cursor& stream, std::uint64_t most) {
  return checked_count(static_cast<std::int64_t>(read_unsigned(stream)), most, stream.address(),
                       "a number");
}

std::optional<HeapDumpMetadata> decode_after_counts(Cursor stream, MetadataCounts counts) {
  using enum JavaKind;
  constexpr std::array kByHprofType{reference, boolean, char16, float32, float64,
                                    int8,      int16,   int32,  int64};
  HeapDumpMetadata metadata{read_number(stream, Limits::kClasses)};
  std::vector<std::uint32_t> name_indexes;
  std::vector<std::vector<JavaField>*> in_order;
  for (std::uint32_t i = 0; i < counts.classes; ++i) {
    const auto [entry, is_new] =
        metadata.fields.try_emplace(read_number(stream, metadata.highest_type_id));
    const std::uint64_t of_instances = read_number(stream, UINT16_MAX);
    const std::uint64_t all = of_instances + read_number(stream, UINT16_MAX);
    if (!is_new) return std::nullopt;
    std::vector<JavaField>& fields = *in_order.emplace_back(&entry->second);
    while (fields.size() < all) {
      const std::uint8_t type = stream.read<std::uint8_t>();
      if (type >= kByHprofType.size()) return std::nullopt;
      name_indexes.push_back(read_number(stream, counts.names - 1));
      fields.push_back(field_at_offset(read_number(stream, INT32_MAX), kByHprofType.at(type)));
      fields.back().is_static = fields.size() > of_instances;
    }
  }
  std::vector<Bytes> names;
  while (names.size() < counts.names) names.push_back(stream.take(read_unsigned(stream)));
  if (!stream.at_end() || name_indexes.size() != counts.fields) return std::nullopt;
  constexpr std::size_t kLongestName = 256;
  auto index = name_indexes.begin();
  for (std::vector<JavaField>* fields : in_order) {
    for (JavaField& field : *fields)
      field.name = from_utf8(as_text(names[*index++]).substr(0, kLongestName));
  }
  return metadata;
}

}  // namespace

std::optional<HeapDumpMetadata> decode_heap_dump_metadata(Bytes bytes) {
  constexpr std::uint64_t kFewestBytesOfField = 3;
  Cursor stream(bytes);
  if (bytes.size() < sizeof(MetadataCounts)) return std::nullopt;
  const auto counts = stream.read<MetadataCounts>();
  if (counts.classes == 0 || counts.names == 0 || counts.classes > counts.fields ||
      counts.names > counts.fields || counts.fields > bytes.size() / kFewestBytesOfField)
    return std::nullopt;
  std::optional<HeapDumpMetadata> metadata;
  Findings().attempt("an array", [&] { metadata = decode_after_counts(stream, counts); });
  return metadata;
}

}  // namespace vmcore::native_image
