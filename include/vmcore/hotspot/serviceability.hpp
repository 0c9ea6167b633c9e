#pragma once

#include <functional>
#include <map>

#include "vmcore/model/runtime.hpp"

// What jhsdb prints that only HotSpot has. Each throws InputError for the runtime of another VM.
namespace vmcore::hotspot {

/// The VM's own state of each thread, such as "_thread_blocked", by the address of its record.
std::map<Address, std::string_view> thread_states(const Runtime& runtime);

/// "byte(s)", "tick(s)", "event(s)" or "Hz", by name, for the counters that have a unit.
std::map<std::string, std::string_view> counter_units(const Runtime& runtime);

}  // namespace vmcore::hotspot
