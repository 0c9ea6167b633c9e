#pragma once

#include <cstddef>
#include <functional>

namespace vmcore {

/// The number of CPUs this process may run on.
unsigned available_cpus();

/// Calls `work(index, worker)` for each index below `count`, on up to `jobs` threads. Indices are
/// handed out in ascending order, which keeps reads of a cold file sequential. The first
/// exception stops the loop and is rethrown.
void parallel_for(std::size_t count, unsigned jobs,
                  const std::function<void(std::size_t, unsigned)>& work);

}  // namespace vmcore
