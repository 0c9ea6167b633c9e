#pragma once

#include "hotspot/jfr/recorder.hpp"

namespace vmcore::hotspot {

/// libjvm's variables, among which the recorder's are found without their symbols.
class RecorderStatics {
 public:
  explicit RecorderStatics(const Vm& vm);

  /// What they point to in other writable memory, each once.
  const std::vector<Address>& targets() const { return targets_; }

  /// Sets the current chunk's start, if the VM's record of it is found.
  void find_chunk(RecorderStatus& status) const;
  /// Of the clock that UseFastUnorderedTimeStamps selects.
  std::optional<std::int64_t> fast_ticks_per_second() const;

 private:
  struct ChunkStart {
    std::int64_t nanoseconds;
    std::int64_t ticks;
    bool operator==(const ChunkStart&) const = default;
  };

  bool is_outside_libjvm(Address address) const;
  std::optional<ChunkStart> read_chunk(Address address) const;

  const Vm& vm_;
  std::vector<std::uint64_t> words_;
  std::vector<Address> targets_;
};

}  // namespace vmcore::hotspot
