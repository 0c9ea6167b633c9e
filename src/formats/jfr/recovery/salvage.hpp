#pragma once

#include "formats/jfr/schema.hpp"
#include "vmcore/model/parts/flight_recorder.hpp"

namespace vmcore::jfr {

/// The pools of a checkpoint, as a file has them.
struct Pools {
  std::uint64_t count = 0;
  Bytes bytes;
};

/// What a recorder's memory holds, sorted by kind. It points into the core.
struct Salvage {
  struct RawEvent {
    Bytes bytes;
    std::int64_t end_ticks = 0;
  };

  std::vector<std::uint8_t> metadata;
  std::shared_ptr<const Schema> schema;
  std::vector<RawEvent> events;  ///< each once, by the time they ended
  std::vector<Pools> checkpoints;
  std::unordered_map<std::uint64_t, Bytes> strings;
  std::unordered_map<std::uint64_t, Bytes> virtual_threads;
};

/// Throws InputError if there is no metadata, without which no event can be read.
Salvage salvage(const FlightRecorder& recorder, Findings& findings);

/// The VM's metadata, and the types that were registered since it last serialized that.
std::vector<std::uint8_t> current_metadata(const FlightRecorder& recorder, Findings& findings);

inline Stream compressed_stream(Bytes bytes, Address origin = {}) {
  return {Cursor(bytes, origin), Encoding::compressed};
}

}  // namespace vmcore::jfr
