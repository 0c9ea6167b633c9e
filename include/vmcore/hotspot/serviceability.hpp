#pragma once

#include <functional>
#include <map>

#include "vmcore/model/runtime.hpp"
#include "vmcore/model/thread.hpp"

// What jhsdb prints that only HotSpot has. Each throws InputError for the runtime of another VM.
namespace vmcore::hotspot {

/// The VM's own state of each thread, such as "_thread_blocked", by the address of its record.
std::map<Address, std::string_view> thread_states(const Runtime& runtime);

/// Gives the parameters of a frame's method, as in "byte[], int", or nothing if they cannot be
/// read. Overloads are told apart by the frame's bci and line.
std::function<std::string(const Frame&)> parameter_finder(const Runtime& runtime);

/// "byte(s)", "tick(s)", "event(s)" or "Hz", by name, for the counters that have a unit.
std::map<std::string, std::string_view> counter_units(const Runtime& runtime);

/// The bytes of a class's record, its constant pool and its methods. Not for an array.
std::uint64_t metadata_bytes(const Runtime& runtime, const JavaClass& java_class);

}  // namespace vmcore::hotspot
