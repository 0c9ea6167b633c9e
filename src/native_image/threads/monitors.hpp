#pragma once

#include "native_image/vm.hpp"

namespace vmcore::native_image {

/// The JavaMonitor in the object's own slot; null if it has none yet, or no room for one.
Address monitor_of(const Vm& vm, Address object);

/// The Java id of the thread that holds a JavaMonitor; zero if none does. Throws CorruptData.
std::int64_t owner_of_monitor(const Vm& vm, Address monitor);

}  // namespace vmcore::native_image
