#pragma once

#include <span>

#include "vmcore/model/runtime.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {

struct PoolWorker {
  std::int64_t id = 0;
  std::string name;
  bool is_busy = false;
};

struct TaskCount {
  const JavaClass* java_class = nullptr;
  std::uint64_t count = 0;
};

/// A ThreadPoolExecutor or a ForkJoinPool.
struct Pool {
  Address address;
  const JavaClass* java_class = nullptr;
  bool is_fork_join = false;
  std::int64_t core_size = 0;           ///< of a ForkJoinPool, its parallelism
  std::int64_t max_size = 0;            ///< the same
  std::vector<PoolWorker> workers;      ///< by id
  std::optional<std::uint64_t> queued;  ///< nothing if its queue is of an unknown class
  std::vector<TaskCount> tasks;         ///< the queued ones, the commonest first
  /// What the threads are parked on that wait for the result of a queued task.
  std::vector<Address> awaited_tasks;
};

struct Pools {
  std::vector<Pool> pools;  ///< the longest queue first
};

bool is_pool_class(const JavaClass& java_class);

/// The pools among `objects` that have not terminated. `threads` show which workers are busy.
Pools read_pools(const Runtime& runtime, std::span<const Address> objects,
                 std::span<const JavaThread> threads, Findings& findings);

/// The same for all pools in the heap.
Pools find_pools(const Runtime& runtime, unsigned jobs, Findings& findings);

/// A pool that will never run what is in its queue.
struct StarvedPool {
  Address address;
  const JavaClass* java_class = nullptr;
  std::vector<std::int64_t> worker_ids;
  std::uint64_t queued = 0;
  /// Each worker carries a virtual thread that is pinned. Otherwise each waits for a queued task.
  bool is_pinned = false;
};

/// `threads` must be linked. Pools are read only if some thread waits as a starved one would.
std::vector<StarvedPool> find_starved_pools(const Runtime& runtime,
                                            std::span<const Address> objects,
                                            std::span<const JavaThread> threads,
                                            Findings& findings);

}  // namespace vmcore
