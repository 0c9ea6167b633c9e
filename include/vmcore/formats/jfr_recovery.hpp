#pragma once

#include "vmcore/formats/jfr.hpp"
#include "vmcore/model/parts/flight_recorder.hpp"

namespace vmcore {
class Runtime;
}  // namespace vmcore

namespace vmcore::jfr {

struct RecoveryOptions {
  std::filesystem::path file;
  std::filesystem::path repository;  ///< empty for only the events in memory
  bool even_if_written = false;      ///< by the VM's crash handler
};

struct Recovery {
  std::filesystem::path file;
  RecorderStatus status;
  std::uint64_t bytes = 0;
  std::uint64_t events_from_core = 0;  ///< the others are from the repository
  EventCounts counts;
};

/// Writes the events that a dump holds as a recording. Throws InputError if none was running.
Recovery recover(const Runtime& runtime, const RecoveryOptions& options, Findings& findings);
/// The same without a file or a repository, for count_events() or an EventReader.
std::vector<std::uint8_t> recover_in_memory(const Runtime& runtime, Findings& findings);

struct LastEvents {
  RecorderStatus status;
  std::uint64_t events_in_memory = 0;
  std::vector<Event> events;       ///< the last to end comes last
  std::uint64_t masked_texts = 0;  ///< fields of `events` that give only their length
};

/// Nothing if no recording was running, which is quick to tell.
std::optional<LastEvents> last_events(const Runtime& runtime, std::size_t count,
                                      Findings& findings);

}  // namespace vmcore::jfr
