#pragma once

#include "hotspot/jfr/recorder.hpp"

namespace vmcore::hotspot {

/// Scans the writable memory outside the Java heap and the stacks for the headers of JfrBuffers.
/// The lists that hold them differ in every release, and no export leads to them.
std::vector<FlightRecorder::Buffer> find_recorder_buffers(const Vm& vm, Findings& findings);

}  // namespace vmcore::hotspot
