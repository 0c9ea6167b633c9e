#pragma once

#include <unordered_map>

#include "hotspot/jfr/recorder.hpp"

namespace vmcore::hotspot {

/// The stack traces of the current chunk, from each JfrStackTraceRepository among `candidates`.
class StackTable {
 public:
  StackTable(const Vm& vm, const std::vector<Address>& candidates, Findings& findings);

  std::optional<FlightRecorder::Stack> stack(std::uint64_t id) const;

 private:
  struct Trace {
    Address frames;
    std::uint32_t count = 0;
    bool reached_root = false;
  };

  bool is_table(Address address) const;
  void read_table(Address address, Findings& findings);
  /// Nothing unless a trace of that bucket is there.
  std::optional<Trace> trace_at(Address entry, std::uint64_t bucket) const;
  std::uint64_t offset(std::string_view key) const { return fields_.constant(key); }

  const AddressSpace& memory_;
  Capability fields_;
  std::uint64_t buckets_;
  std::uint64_t hash_;
  std::unordered_map<std::uint64_t, Trace> traces_;
};

}  // namespace vmcore::hotspot
