#pragma once

#include "formats/jfr/schema.hpp"
#include "formats/jfr/source.hpp"

namespace vmcore::jfr {

/// The start of a chunk of format 1.0 or 2.x.
struct ChunkHeader {
  static constexpr std::size_t kBytes = 68;

  std::uint16_t major = 2;
  std::uint16_t minor = 0;
  std::uint64_t size = 0;
  std::uint64_t last_checkpoint = 0;
  std::uint64_t metadata = 0;
  std::int64_t duration_ns = 0;
  Clock clock;
  bool is_finished = true;
  Encoding encoding = Encoding::compressed;
};

/// A part of a recording that can be read by itself.
struct Chunk {
  ChunkHeader header;
  Bytes bytes;
  std::uint64_t offset = 0;  ///< in the recording
  std::shared_ptr<const Schema> schema;

  Stream stream_at(std::uint64_t position) const {
    return {Cursor(bytes, Address(offset)).from(position), header.encoding};
  }
  std::size_t first_record() const {
    return header.encoding == Encoding::legacy ? 16 : ChunkHeader::kBytes;
  }

  /// Calls `visit(record)`, which must not throw CorruptData. After a record with an impossible
  /// size, it goes on at the next checkpoint.
  template <class Visit>
  void for_each_record(Findings& findings, Visit&& visit) const {
    std::vector<std::size_t> checkpoints;
    for (std::size_t next = first_record(); next < bytes.size();) {
      Stream in = stream_at(next);
      try {
        for (; !in.at_end(); next = in.position()) visit(in.record());
      } catch (const CorruptData&) {
        next = resume_after(next, checkpoints, findings);
      }
    }
  }

 private:
  std::size_t resume_after(std::size_t damage, std::vector<std::size_t>& checkpoints,
                           Findings& findings) const;
};

/// Splits a recording into chunks.
class ChunkReader {
 public:
  /// Throws InputError unless `source` starts with a chunk of a known format.
  ChunkReader(Source& source, Findings& findings);

  /// A chunk lasts until the next call. Without metadata, its schema is empty.
  std::optional<Chunk> next();

 private:
  bool find_chunk();
  void read_legacy(Chunk& chunk);
  void read_modern(Chunk& chunk);
  void find_metadata(Chunk& chunk);
  void report(const Chunk& chunk, FindingKind kind, std::string_view problem);

  Source& source_;
  Findings& findings_;
  std::size_t last_size_ = 0;
  bool last_was_whole_ = true;
  Clock last_clock_;
  std::string last_metadata_;  // what the schema below was read from
  std::shared_ptr<const Schema> last_schema_ = std::make_shared<Schema>();
};

}  // namespace vmcore::jfr
