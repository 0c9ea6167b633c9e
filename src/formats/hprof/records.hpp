#pragma once

#include <unordered_map>
#include <vector>

#include "formats/big_endian.hpp"
#include "vmcore/model/value.hpp"

namespace vmcore::hprof {

enum class Tag : std::uint8_t {
  text = 0x01,
  load_class = 0x02,
  frame = 0x04,
  trace = 0x05,
  segment = 0x1c,
  end = 0x2c,
};

/// The tags of the entries inside a segment.
enum class Entry : std::uint8_t {
  jni_global = 0x01,
  jni_local = 0x02,
  java_frame = 0x03,
  sticky_class = 0x05,
  thread_block = 0x06,
  monitor = 0x07,
  thread = 0x08,
  class_dump = 0x20,
  instance = 0x21,
  object_array = 0x22,
  primitive_array = 0x23,
  unknown_root = 0xff,
};

inline constexpr std::uint64_t kIdBytes = 8;
/// The serial number of the empty stack trace that stands for every object's allocation site.
inline constexpr std::uint32_t kNoTrace = 1;

std::uint8_t type_code(JavaKind kind);

/// Records on their way to the file. Each call gives a writer that is valid until the next, and
/// that may run up to eight bytes past what it asked for.
class RecordBuffer {
 public:
  explicit RecordBuffer(std::uint32_t segment_bytes) : segment_bytes_(segment_bytes) {}

  BigEndianWriter raw(std::uint64_t bytes);
  /// Writes the header alone, for a body that follows in pieces.
  void begin_record(Tag tag, std::uint32_t bytes);
  BigEndianWriter record(Tag tag, std::uint32_t bytes);

  /// Starts another segment if this one cannot take the tag and `bytes` more.
  BigEndianWriter entry(Entry tag, std::uint64_t bytes) {
    if (size_ + 1 + bytes > quick_end_) [[unlikely]]
      prepare_entry(1 + bytes);
    BigEndianWriter writer{bytes_.data() + size_};
    size_ += 1 + bytes;
    return writer.u1(static_cast<std::uint8_t>(tag));
  }

  /// Empties the buffer. The result is valid until the next write.
  std::string_view take();

 private:
  void reserve(std::uint64_t bytes);
  void prepare_entry(std::uint64_t bytes);
  void close_segment();

  std::uint32_t segment_bytes_;
  std::vector<std::uint8_t> bytes_;
  std::uint64_t size_ = 0;
  std::uint64_t segment_start_ = 0;  // of the open segment's body; zero if none is open
  std::uint64_t quick_end_ = 0;      // how far both that segment and the memory reach
};

/// Gives each name an id, and writes its record when it is first used.
class Names {
 public:
  explicit Names(RecordBuffer& records) : records_(records) {}
  std::uint64_t id_of(const std::string& name);

 private:
  RecordBuffer& records_;
  std::unordered_map<std::string, std::uint64_t> ids_;
};

}  // namespace vmcore::hprof
