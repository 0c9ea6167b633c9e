#pragma once

#include "formats/jfr/decoder.hpp"

namespace vmcore::jfr {

/// The events of one chunk whose type matches `globs`, by the time they ended.
class ChunkEvents {
 public:
  ChunkEvents(Chunk chunk, std::string_view globs, Findings& findings);
  ChunkEvents(const ChunkEvents&) = delete;
  ChunkEvents& operator=(const ChunkEvents&) = delete;

  /// Passes over damaged events, each of which is a finding.
  std::optional<Event> next();
  /// Passes over all but the last `count` events.
  void keep_last(std::size_t count);

 private:
  struct Place {
    std::int64_t end;
    std::size_t offset;
    auto operator<=>(const Place&) const = default;
  };

  Chunk chunk_;
  Findings& findings_;
  Constants constants_{chunk_};
  Decoder decoder_{chunk_, constants_};
  std::vector<Place> places_;
  std::size_t next_ = 0;
};

/// Reads all of `source`.
EventCounts count_events(Source& source, Findings& findings);

}  // namespace vmcore::jfr
