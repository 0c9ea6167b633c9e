#include "formats/jfr/recovery/chunk_writer.hpp"

#include <algorithm>

#include "formats/jfr/decoder.hpp"
#include "formats/jfr/recovery/missing_constants.hpp"

namespace vmcore::jfr {

ChunkWriter::ChunkWriter(const Salvage& salvage, Clock clock, Findings& findings)
    : salvage_(salvage),
      clock_(clock),
      findings_(findings),
      keys_(*salvage.schema),
      symbols_(find_type(*salvage.schema, "jdk.types.Symbol")),
      end_ticks_(clock.start_ticks) {
  out_.append(std::array<std::uint8_t, ChunkHeader::kBytes>{});
}

void ChunkWriter::add_chunk(const Chunk& chunk) {
  minor_version_ = chunk.header.minor;
  chunk.for_each_record(findings_, [&](Record record) {
    if (record.type == kMetadataRecord) return;
    if (record.type != kCheckpointRecord)
      return add_event(chunk.bytes.subspan(record.offset, record.size));
    findings_.attempt(
        "a checkpoint in the repository",
        [&] {
          constexpr std::uint8_t kCopyOfHeader = 2;  // of the chunk as it was then
          Stream& in = record.body;
          for (int i = 0; i < 3; ++i) in.integer(8);
          if ((in.read<std::uint8_t>() & kCopyOfHeader) != 0) return;
          const std::uint64_t count = in.count();
          const Pools pools{count, in.take(in.remaining())};
          Keys keys(*salvage_.schema);
          keys.add_pools(pools);
          keys_.add(keys);
          write_checkpoint(pools);
        },
        FindingKind::damaged_recording);
  });
}

void ChunkWriter::add_event(Bytes record) {
  findings_.attempt(
      "an event",
      [&] {
        Record event = compressed_stream(record).record();
        if (const Type* type = salvage_.schema->event(event.type)) {
          keys_.add_event(*type, event.body);
          end_ticks_ = std::max(end_ticks_, read_span(*type, event.body).end);
        }
        out_.append(record);
      },
      FindingKind::damaged_recording);
}

void ChunkWriter::add_pools(const Pools& pools) {
  Keys keys(*salvage_.schema);
  Findings stale;
  if (!stale.attempt("a checkpoint", [&] { keys.add_pools(pools); })) return;
  // Its classes and methods are better read anew than left with names that were flushed before.
  if (symbols_ != nullptr && !std::ranges::all_of(keys.missing(*symbols_), [&](std::uint64_t key) {
        return keys_.defines(*symbols_, key);
      })) {
    return;
  }
  keys_.add(keys);
  write_checkpoint(pools);
}

void ChunkWriter::write_checkpoint(const Pools& pools) {
  Sink record;
  record.integer(kCheckpointRecord);
  record.integer(end_ticks_);
  record.integer(0);
  record.integer(last_checkpoint_ != 0 ? last_checkpoint_ - out_.size() : 0);
  record.byte(0);
  record.integer(pools.count);
  record.append(pools.bytes);
  last_checkpoint_ = out_.size();
  out_.record(record);
}

std::vector<std::uint8_t> ChunkWriter::finish(const FlightRecorder& recorder) {
  for (const Pools& pools : salvage_.checkpoints) add_pools(pools);
  Sink missing;
  const std::uint64_t count =
      write_missing_constants(missing, keys_, salvage_, recorder, clock_, findings_);
  write_checkpoint({count, missing.bytes()});
  findings_.add_all(recorder.findings());

  const std::uint64_t metadata_offset = out_.size();
  Sink record;
  record.integer(kMetadataRecord);
  record.integer(end_ticks_);
  record.integer(0);
  record.integer(clock_.start_ns);  // its number: under that of the chunk before, it is not read
  record.append(salvage_.metadata);
  out_.record(record);
  return with_header(metadata_offset);
}

std::vector<std::uint8_t> ChunkWriter::with_header(std::uint64_t metadata_offset) {
  Sink header;
  for (const char letter : kMagic) header.byte(letter);
  header.big_endian(2, 2);
  header.big_endian(minor_version_, 2);
  header.big_endian(out_.size(), 8);
  header.big_endian(last_checkpoint_, 8);
  header.big_endian(metadata_offset, 8);
  header.big_endian(clock_.start_ns, 8);
  header.big_endian(clock_.duration(clamped_difference(end_ticks_, clock_.start_ticks)), 8);
  header.big_endian(clock_.start_ticks, 8);
  header.big_endian(clock_.ticks_per_second, 8);
  header.big_endian(1, 4);  // finished, with compressed integers
  std::vector<std::uint8_t> chunk = out_.take();
  std::ranges::copy(header.bytes(), chunk.begin());
  return chunk;
}

}  // namespace vmcore::jfr
