#pragma once

#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {

/// What it takes to read a heap that a pause has left half-way, as it logically is: the barrier
/// leads each reference to the one place where its object now lies, and a trace does the rest.
struct PausedHeap {
  std::unique_ptr<Barrier> barrier;  ///< null if references mean what they do outside a pause

  /// Objects that lay in pieces, each put together at the address that the barrier gives for it.
  std::vector<std::pair<Address, std::vector<std::uint8_t>>> reassembled;
  std::optional<AddressSpace> memory;  ///< the process's, with those laid over it

  /// Objects that were being copied onto themselves, so that a part of each may be wrong.
  std::vector<AddressRange> in_flight;
  std::uint64_t lost_objects = 0;
  /// References that may or may not have been rewritten yet.
  std::uint64_t doubtful_references = 0;
  /// Whether the references outside the heap may be only partly rewritten. Not all can be listed.
  bool are_roots_in_flux = false;
  /// Why the collector's state could not be read; else empty.
  std::string failure;

  bool is_in_doubt() const {
    return !in_flight.empty() || lost_objects != 0 || doubtful_references != 0 || !failure.empty();
  }
  /// Adds a finding for each such doubt.
  void report(Findings& findings) const;
};

/// `stored` reads references as they are stored, and must outlive the result.
PausedHeap read_heap_in_pause(const Vm& stored);

}  // namespace vmcore::hotspot
