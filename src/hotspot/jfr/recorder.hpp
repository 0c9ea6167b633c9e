#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/parts/flight_recorder.hpp"

namespace vmcore::hotspot {

/// Null unless a recording was running.
std::shared_ptr<const FlightRecorder> open_flight_recorder(const Vm& vm);

}  // namespace vmcore::hotspot
