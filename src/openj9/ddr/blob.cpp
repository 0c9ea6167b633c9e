#include "openj9/ddr/blob.hpp"

#include <algorithm>
#include <bit>

#include "openj9/ddr/scalars.hpp"
#include "openj9/limits.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/cursor.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/layout/manifest.hpp"
#include "vmcore/memory/mapped_file.hpp"
#include "vmcore/openj9/ddr.hpp"

namespace vmcore::openj9 {
namespace {

constexpr std::uint64_t kCommonHeaderBytes = 20;

template <class T>
T read_in_order(Cursor& cursor, bool is_big_endian) {
  auto bytes = cursor.read<std::array<std::uint8_t, sizeof(T)>>();
  if (is_big_endian) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

struct BlobHeader {
  bool is_big_endian = false;
  unsigned pointer_bytes = kWord;
  std::uint64_t own_bytes = kCommonHeaderBytes;
  std::uint64_t structure_bytes = 0;
  std::uint64_t string_bytes = 0;
  std::uint64_t structures = 0;

  std::uint64_t blob_bytes() const { return own_bytes + structure_bytes + string_bytes; }
};

std::optional<BlobHeader> parse_blob_header(Bytes bytes) {
  constexpr std::uint64_t kIdentityBytes = 40;
  if (bytes.size() < kCommonHeaderBytes) return std::nullopt;
  BlobHeader header{.is_big_endian = bytes[0] == 0};
  Cursor cursor(bytes);
  const auto word = [&] { return read_in_order<std::uint32_t>(cursor, header.is_big_endian); };
  const std::uint32_t version = word();
  const auto [bool_bytes, pointer_bytes, bit_order, extension] =
      cursor.read<std::array<std::uint8_t, 4>>();
  if ((version != 1 && (version != 2 || extension != 1)) || bool_bytes == 0 || bool_bytes > kWord ||
      (pointer_bytes != 4 && pointer_bytes != kWord) || bit_order > 2) {
    return std::nullopt;
  }
  header.pointer_bytes = pointer_bytes;
  if (version == 2) header.own_bytes += kIdentityBytes;
  header.structure_bytes = word();
  header.string_bytes = word();
  header.structures = word();
  return header;
}

BlobHeader checked_blob_header(Bytes bytes, Address origin) {
  const std::optional<BlobHeader> header = parse_blob_header(bytes);
  if (!header) throw CorruptData(origin, "its header is not of a known format");
  if (header->blob_bytes() > J9Limits::kBlobBytes) {
    throw CorruptData(
        origin, fmt::format("its header gives it {}, and the limit is {}",
                            human_bytes(header->blob_bytes()), human_bytes(J9Limits::kBlobBytes)));
  }
  return *header;
}

class BlobReader {
 public:
  BlobReader(const BlobHeader& header, Cursor body)
      : header_(header),
        records_(body.split(header.structure_bytes)),
        strings_(body.split(header.string_bytes)) {}

  FieldTable read() {
    checked_count(static_cast<std::int64_t>(header_.structures), Limits::kTableEntries,
                  records_.address(), "the number of structures");
    for (std::uint64_t i = 0; i < header_.structures; ++i) read_structure();
    if (!records_.at_end()) {
      throw CorruptData(records_.address(),
                        fmt::format("{} bytes follow its last structure", records_.remaining()));
    }
    describe_scalars(table_, header_.pointer_bytes);
    return std::move(table_);
  }

 private:
  std::uint32_t next_word() {
    return read_in_order<std::uint32_t>(records_, header_.is_big_endian);
  }

  /// Many records can share one long string.
  void charge(std::uint64_t bytes) {
    text_bytes_ += bytes;
    if (text_bytes_ <= J9Limits::kTextBytes) return;
    throw CorruptData(records_.address(), fmt::format("its names add up to more than {}",
                                                      human_bytes(J9Limits::kTextBytes)));
  }

  std::string next_string() {
    constexpr std::uint32_t kNone = ~0U;
    const std::uint32_t offset = next_word();
    if (offset == kNone) return {};
    Cursor string = strings_.from(offset);
    const std::uint64_t length =
        checked_count(read_in_order<std::uint16_t>(string, header_.is_big_endian),
                      Limits::kNameBytes, string.address(), "the length of a name");
    charge(length);
    return from_utf8(as_text(string.take(length)));
  }

  void read_structure() {
    TypeEntry type{.name = next_string(), .parent = next_string(), .size = next_word()};
    if (type.name.empty()) throw CorruptData(records_.address(), "a structure has no name");
    const std::uint64_t fields = next_word();
    const std::uint64_t constants = next_word();
    for (std::uint64_t i = 0; i < fields; ++i) {
      charge(type.name.size());
      type.fields.push_back({.owner = type.name,
                             .name = next_string(),
                             .type = next_string(),
                             .location = next_word()});
    }
    for (std::uint64_t i = 0; i < constants; ++i) {
      charge(type.name.size());
      std::string name = fmt::format("{}::{}", type.name, next_string());
      table_.add_constant(std::move(name),
                          {read_in_order<std::int64_t>(records_, header_.is_big_endian)});
    }
    // That is how an enum is written.
    type.is_integer = fields == 0 && constants != 0 && type.size != 0;
    if (!header_.is_big_endian) place_bit_fields(type);
    table_.add_type(type);
  }

  BlobHeader header_;
  Cursor records_;
  Cursor strings_;
  std::uint64_t text_bytes_ = 0;
  FieldTable table_;
};

}  // namespace

bool starts_like_ddr(Bytes bytes) {
  return parse_blob_header(bytes).has_value();
}

FieldTable read_ddr(Bytes blob, Address origin) {
  const BlobHeader header = checked_blob_header(blob, origin);
  if (blob.size() < header.blob_bytes()) {
    throw CorruptData(origin,
                      fmt::format("it is cut short, at {} of {} bytes", with_commas(blob.size()),
                                  with_commas(header.blob_bytes())));
  }
  return BlobReader(header, Cursor(blob, origin).from(header.own_bytes)).read();
}

FieldTable read_ddr_at(const AddressSpace& memory, Address address) {
  std::vector<std::uint8_t> scratch;
  const BlobHeader header =
      checked_blob_header(memory.bytes(address, kCommonHeaderBytes, scratch), address);
  if (header.is_big_endian || header.pointer_bytes != kWord) {
    throw CorruptData(address, "it is for another kind of CPU");
  }
  return read_ddr(memory.bytes(address, header.blob_bytes(), scratch), address);
}

std::optional<FieldTable> read_ddr_file(const std::filesystem::path& file,
                                        const std::filesystem::path& structs, Findings& findings) {
  const MappedFile mapped(file);
  if (!starts_like_ddr(mapped.bytes())) return std::nullopt;
  Manifest manifest;
  if (!structs.empty()) manifest.override_with(structs);
  try {
    FieldTable table = read_ddr(mapped.bytes());
    manifest.supplement(table, findings);
    return table;
  } catch (const CorruptData& damage) {
    throw InputError(FindingKind::damaged_ddr,
                     fmt::format("{} is a damaged OpenJ9 structure table: {}; copy it again",
                                 file.string(), damage.what()));
  }
}

}  // namespace vmcore::openj9
