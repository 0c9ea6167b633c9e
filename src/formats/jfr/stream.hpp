#pragma once

#include <string>

#include "vmcore/base/cursor.hpp"

namespace vmcore::jfr {

/// How a chunk stores integers.
enum class Encoding : std::uint8_t {
  legacy,      ///< format 0.9: big-endian, with type ids of 4 bytes
  fixed,       ///< big-endian
  compressed,  ///< 7 bits a byte, low bits first; a ninth byte holds 8
};

/// A string as it is stored: null, its text, or a key into the pool of strings.
struct StoredString {
  std::optional<std::string> text;
  std::optional<std::uint64_t> key;
};

/// A Cursor that knows a recording's encodings. Its addresses are offsets in the recording.
class Stream : public Cursor {
 public:
  Stream(Cursor cursor, Encoding encoding) : Cursor(cursor), encoding_(encoding) {}

  std::uint64_t big_endian(unsigned width) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : take(width)) value = value << 8 | byte;
    return value;
  }

  /// An integer whose Java type has `width` bytes, without its sign extended.
  std::uint64_t integer(unsigned width) {
    if (encoding_ != Encoding::compressed || width == 1) return big_endian(width);
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const std::uint64_t byte = read<std::uint8_t>();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    return value | std::uint64_t{read<std::uint8_t>()} << 56;
  }

  std::int64_t signed_integer(unsigned width) {
    const unsigned unused = 64 - 8 * width;
    return static_cast<std::int64_t>(integer(width) << unused) >> unused;
  }

  /// The length of a list, each of whose items takes a byte at least.
  std::uint64_t count();

  StoredString tagged_string();
  void skip_tagged_string();
  std::string utf();
  std::string utf16();

  /// Throws CorruptData about this place.
  [[noreturn]] void fail(std::string_view problem) const;

  /// A record starts with its size, which counts itself, and its type.
  struct Record;
  Record record();

 private:
  Encoding encoding_;
};

struct Stream::Record {
  std::uint64_t type;
  std::size_t offset;  ///< in the stream that it came from
  std::size_t size;
  Stream body;  ///< which cannot leave the record
};
using Record = Stream::Record;

inline constexpr std::uint64_t kMetadataRecord = 0;
inline constexpr std::uint64_t kCheckpointRecord = 1;

enum StringTag : std::uint8_t { kNull, kEmpty, kPooled, kUtf8, kChars, kLatin1 };

inline Record Stream::record() {
  const std::size_t offset = position();
  const std::uint64_t size = integer(4);
  // A size below its own length wraps around, and is refused as too large.
  Stream body(split(size - (position() - offset)), encoding_);
  const std::uint64_t type = body.integer(encoding_ == Encoding::legacy ? 4 : 8);
  return {type, offset, size, body};
}

}  // namespace vmcore::jfr
