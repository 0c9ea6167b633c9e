#pragma once

#include <unordered_map>

#include "hotspot/jfr/recorder.hpp"

/// What the module jdk.jfr keeps on the Java heap.
namespace vmcore::hotspot {

/// Their names.
std::vector<std::string> running_recordings(const Vm& vm);

/// The file of the repository that is being written; empty if there is none.
std::string open_chunk_path(const Vm& vm);

/// The Strings that events name by an id. They stay here after the VM has flushed their text.
std::unordered_map<std::uint64_t, Address> pooled_strings(const Vm& vm);

std::vector<std::vector<std::uint8_t>> metadata_arrays(const Vm& vm);

std::vector<FlightRecorder::Type> registered_types(
    const Vm& vm, const std::function<bool(std::int64_t)>& is_wanted, Findings& findings);

}  // namespace vmcore::hotspot
