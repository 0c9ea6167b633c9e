#pragma once

#include <string>

#include "vmcore/model/runtime.hpp"

namespace vmcore::hotspot {

/// What HotSpot calls one of its own threads that run no Java code, such as "GC Thread#0".
/// Empty for any other thread, or if `runtime` is another VM.
std::string vm_thread_name(const Runtime& runtime, const OsThread& thread);

}  // namespace vmcore::hotspot
