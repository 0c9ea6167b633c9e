#pragma once

#include "formats/jfr/chunk.hpp"
#include "formats/jfr/recovery/keys.hpp"
#include "formats/jfr/sink.hpp"

namespace vmcore::jfr {

/// Builds a finished chunk that the JDK's own parser accepts, from the VM's metadata.
class ChunkWriter {
 public:
  ChunkWriter(const Salvage& salvage, Clock clock, Findings& findings);

  /// Takes over the events and constants of a chunk that the VM did not finish.
  void add_chunk(const Chunk& chunk);
  void add_event(Bytes record);

  /// Adds the constants that the events need, and the metadata.
  std::vector<std::uint8_t> finish(const FlightRecorder& recorder);

 private:
  void add_pools(const Pools& pools);
  void write_checkpoint(const Pools& pools);
  std::vector<std::uint8_t> with_header(std::uint64_t metadata_offset);

  const Salvage& salvage_;
  Clock clock_;
  Findings& findings_;
  Sink out_;
  Keys keys_;
  const Type* symbols_;
  std::uint16_t minor_version_ = 0;
  std::uint64_t last_checkpoint_ = 0;
  std::int64_t end_ticks_;
};

}  // namespace vmcore::jfr
