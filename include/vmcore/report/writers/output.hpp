#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace vmcore::report {

/// Buffered bytes on their way to a stream, or kept in memory.
class Output {
 public:
  Output() = default;
  explicit Output(std::FILE* stream) : stream_(stream) {}

  void put(char byte) {
    buffer_ += byte;
    if (buffer_.size() >= kBufferBytes) flush();
  }
  void write(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() >= kBufferBytes) flush();
  }

  /// Throws InputError if the stream cannot take it, as on a full disk.
  void flush();
  /// What has not been flushed: everything, if there is no stream.
  const std::string& text() const { return buffer_; }

 private:
  static constexpr std::size_t kBufferBytes = 1U << 16;

  std::FILE* stream_ = nullptr;
  std::string buffer_;
};

}  // namespace vmcore::report
