#include "formats/jfr/chunk.hpp"

#include <algorithm>
#include <limits>

#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

constexpr std::size_t kLegacyHeaderBytes = 16;
constexpr std::uint64_t kEverything = std::numeric_limits<std::uint64_t>::max();

bool starts_chunk(Bytes bytes) {
  if (bytes.size() < kLegacyHeaderBytes || !as_text(bytes).starts_with(kMagic)) return false;
  if (bytes[4] != 0 || bytes[6] != 0) return false;
  return bytes[5] == 0 ? bytes[7] == 9 : bytes[5] <= 2 && bytes.size() >= ChunkHeader::kBytes;
}

ChunkHeader read_chunk_header(Bytes bytes) {
  Stream in(Cursor(bytes).from(kMagic.size()), Encoding::fixed);
  ChunkHeader header;
  header.major = in.integer(2);
  header.minor = in.integer(2);
  if (header.major == 0) {
    header.metadata = in.integer(8);
    header.encoding = Encoding::legacy;
    return header;
  }
  header.size = in.integer(8);
  header.last_checkpoint = in.integer(8);
  header.metadata = in.integer(8);
  header.clock.start_ns = in.signed_integer(8);
  header.duration_ns = in.signed_integer(8);
  header.clock.start_ticks = in.signed_integer(8);
  header.clock.ticks_per_second = in.signed_integer(8);
  // Since JDK 14 a byte counts the flushes of an open chunk. Before, its header is left blank.
  header.is_finished = in.integer(1) == 0 && header.size >= ChunkHeader::kBytes;
  header.encoding = (in.big_endian(3) & 1) != 0 ? Encoding::compressed : Encoding::fixed;
  return header;
}

/// Ends the chunk after the last whole record that follows `start`.
void keep_whole_records(Chunk& chunk, std::size_t start) {
  std::size_t end = start;
  Findings expected;
  expected.attempt("the last record", [&] {
    for (Stream in = chunk.stream_at(end); !in.at_end() && !starts_chunk(chunk.bytes.subspan(end));
         end = in.position()) {
      in.record();
    }
  });
  chunk.bytes = chunk.bytes.first(end);
}

Stream body_of(const Chunk& chunk, std::uint64_t offset, std::uint64_t type) {
  const Record record = chunk.stream_at(offset).record();
  if (record.type != type) record.body.fail("the record is of another type");
  return record.body;
}

}  // namespace

std::size_t Chunk::resume_after(std::size_t damage, std::vector<std::size_t>& checkpoints,
                                Findings& findings) const {
  if (checkpoints.empty()) {
    checkpoints.push_back(bytes.size());
    Findings ignored;
    ignored.attempt("the checkpoints", [&] {
      // Each says how far back the one before it is.
      for (std::uint64_t at = header.last_checkpoint; at != 0 && at < checkpoints.back();) {
        Stream body = body_of(*this, at, kCheckpointRecord);
        checkpoints.push_back(at);
        body.integer(8);
        body.integer(8);
        at += body.integer(8);
      }
    });
  }
  while (checkpoints.back() <= damage) checkpoints.pop_back();
  findings.add({FindingKind::damaged_recording, Severity::corrupt, Address(offset + damage),
                fmt::format("the record at offset {} has an impossible size, so {} of the "
                            "recording are passed over",
                            offset + damage, human_bytes(checkpoints.back() - damage))});
  return checkpoints.back();
}

ChunkReader::ChunkReader(Source& source, Findings& findings)
    : source_(source), findings_(findings) {
  const Bytes start = source.peek(ChunkHeader::kBytes);
  if (starts_chunk(start)) return;
  if (!as_text(start).starts_with(kMagic)) {
    throw InputError(FindingKind::not_a_recording,
                     fmt::format("{} is not a flight recording; give a file that "
                                 "JFR wrote",
                                 source.name()));
  }
  if (start.size() < ChunkHeader::kBytes) {
    throw InputError(FindingKind::truncated_recording,
                     fmt::format("{} is cut short inside its header; copy it again, or recover the "
                                 "events from a core",
                                 source.name()));
  }
  const ChunkHeader header = read_chunk_header(start);
  throw InputError(FindingKind::unsupported_recording,
                   fmt::format("{} has the format {}.{}, and only 0.9, 1.0 and 2.x are known; use "
                               "the `jfr` of the JDK that wrote it",
                               source.name(), header.major, header.minor));
}

std::optional<Chunk> ChunkReader::next() {
  source_.consume(std::exchange(last_size_, 0));
  if (!find_chunk()) return std::nullopt;
  Chunk chunk;
  chunk.header = read_chunk_header(source_.peek(ChunkHeader::kBytes));
  chunk.offset = source_.offset();
  chunk.header.encoding == Encoding::legacy ? read_legacy(chunk) : read_modern(chunk);
  if (!chunk.schema) {
    report(chunk, FindingKind::missing_metadata,
           last_schema_->types.empty()
               ? "has no metadata, so its events can be counted but not read"
               : "has no metadata, and is read with that of the chunk before it");
    chunk.schema = last_schema_;
  }
  last_schema_ = chunk.schema;
  last_size_ = chunk.bytes.size();
  return chunk;
}

bool ChunkReader::find_chunk() {
  constexpr std::size_t kWindow = 1U << 16;
  const std::uint64_t start = source_.offset();
  while (!starts_chunk(source_.peek(ChunkHeader::kBytes))) {
    const std::string_view window = as_text(source_.peek(kWindow));
    if (window.empty()) break;
    const std::size_t searched = window.size() == kWindow ? kWindow - kMagic.size() : window.size();
    source_.consume(std::min(window.find(kMagic, 1), searched));
  }
  if (source_.offset() != start && last_was_whole_) {
    findings_.add({FindingKind::damaged_recording, Severity::corrupt, Address(start),
                   fmt::format("{} at offset {} are not a chunk, or only the start of one",
                               counted(source_.offset() - start, "byte"), start)});
  }
  last_was_whole_ = true;
  return !source_.peek(1).empty();
}

void ChunkReader::read_legacy(Chunk& chunk) {
  last_metadata_.clear();
  // The metadata is the last record, and tells where the chunk ends.
  const std::uint64_t at = std::min(chunk.header.metadata, kEverything / 2);
  chunk.bytes = source_.peek(at + 4);
  if (at >= kLegacyHeaderBytes && chunk.bytes.size() == at + 4) {
    const std::uint64_t size = at + chunk.stream_at(at).integer(4);
    chunk.bytes = source_.peek(size);
    if (chunk.bytes.size() == size) {
      findings_.attempt(
          "the metadata",
          [&] {
            LegacyMetadata metadata = read_legacy_metadata(body_of(chunk, at, kMetadataRecord));
            chunk.schema = std::move(metadata.schema);
            chunk.header.clock = last_clock_ = metadata.clock;
            chunk.header.duration_ns = metadata.duration_ns;
          },
          FindingKind::damaged_recording);
      if (!chunk.schema) chunk.header.clock = last_clock_;
      return;
    }
  }
  chunk.header.clock = last_clock_;
  chunk.bytes = source_.peek(kEverything);
  keep_whole_records(chunk, kLegacyHeaderBytes);
  last_was_whole_ = false;
  report(chunk, FindingKind::truncated_recording, "is cut short or was never finished");
}

void ChunkReader::read_modern(Chunk& chunk) {
  ChunkHeader& header = chunk.header;
  chunk.bytes = source_.peek(header.is_finished ? header.size : kEverything);
  const bool is_cut = chunk.bytes.size() < header.size;
  last_was_whole_ = header.is_finished && !is_cut;
  if (is_cut) {
    report(chunk, FindingKind::truncated_recording,
           fmt::format("is cut short after {} of its {}; copy the file again",
                       with_commas(chunk.bytes.size()), counted(header.size, "byte")));
  } else if (!header.is_finished) {
    report(chunk, FindingKind::unfinished_recording,
           "was never finished; if the VM left a core, `jfr CORE -o FILE --repository DIR` adds "
           "the events that were still in memory");
  }
  if (!last_was_whole_)
    keep_whole_records(chunk, std::max(is_cut ? 0 : header.size, ChunkHeader::kBytes));
  if (header.clock.start_ns == 0) header.clock = last_clock_;
  last_clock_ = header.clock;
  find_metadata(chunk);
}

void ChunkReader::find_metadata(Chunk& chunk) {
  const auto read_at = [&](std::uint64_t offset) {
    return findings_.attempt(
        "the metadata",
        [&] {
          Stream body = body_of(chunk, offset, kMetadataRecord);
          for (int i = 0; i < 3; ++i) body.integer(8);  // its time, duration and number
          // It is mostly the same as before, and takes longer to read than the events to count.
          const Bytes stored = Stream(body).take(body.remaining());
          const bool is_same = !stored.empty() && as_text(stored) == last_metadata_;
          chunk.schema = is_same ? last_schema_ : read_metadata(body);
          last_metadata_ = as_text(stored);
        },
        FindingKind::damaged_recording);
  };
  if (last_was_whole_ && read_at(chunk.header.metadata)) return;
  std::vector<std::size_t> offsets;
  chunk.for_each_record(findings_, [&](const Record& record) {
    if (record.type == kMetadataRecord) offsets.push_back(record.offset);
  });
  while (!offsets.empty() && !read_at(offsets.back())) offsets.pop_back();
}

void ChunkReader::report(const Chunk& chunk, FindingKind kind, std::string_view problem) {
  findings_.add(
      {kind, Severity::inconclusive, Address(chunk.offset),
       fmt::format("the chunk at offset {} of {} {}", chunk.offset, source_.name(), problem)});
}

}  // namespace vmcore::jfr
