#pragma once

#include "formats/jfr/stream.hpp"

namespace vmcore::jfr {

/// Builds what a Stream of compressed integers reads.
class Sink {
 public:
  void byte(std::uint8_t value) { bytes_.push_back(value); }
  void append(Bytes bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

  void big_endian(std::uint64_t value, unsigned width) {
    while (width-- != 0) byte(value >> 8 * width);
  }

  void integer(std::uint64_t value) {
    for (int i = 0; i < 8 && value >= 0x80; ++i, value >>= 7) byte(value | 0x80);
    byte(value);
  }

  void string(std::string_view text) {
    byte(kUtf8);
    integer(text.size());
    bytes_.insert(bytes_.end(), text.begin(), text.end());
  }

  /// `content` starts with the record's type. The size before it is padded to a known length.
  void record(const Sink& content) {
    constexpr unsigned kSizeBytes = 5;
    std::uint64_t size = content.size() + kSizeBytes;
    for (unsigned i = 1; i < kSizeBytes; ++i, size >>= 7) byte(size | 0x80);
    byte(size);
    append(content.bytes());
  }

  std::size_t size() const { return bytes_.size(); }
  Bytes bytes() const { return bytes_; }
  std::vector<std::uint8_t> take() { return std::move(bytes_); }

 private:
  std::vector<std::uint8_t> bytes_;
};

}  // namespace vmcore::jfr
