#include <algorithm>

#include "analysis/hangs/wait_graph.hpp"
#include "vmcore/analysis/hangs/pools.hpp"

namespace vmcore {
namespace {

bool awaits_unstarted_task(const JavaThread& thread) {
  return thread.awaited && thread.awaited->kind == AwaitedKind::future &&
         thread.awaited->holder_ids.empty();
}

bool carries_pinned_thread(const JavaThread& thread) {
  return thread.mounted && thread.mounted->state != "RUNNABLE";
}

/// Empty unless they use up the pool's parallelism. Spare workers then stay idle.
std::vector<std::int64_t> pinned_carriers(const Pool& pool, const WaitGraph& graph,
                                          std::span<const JavaThread> threads) {
  std::vector<std::int64_t> pinned;
  for (const PoolWorker& worker : pool.workers) {
    const std::optional<WaitGraph::Node> node = graph.thread_with(worker.id);
    if (node && carries_pinned_thread(threads[*node])) {
      pinned.push_back(worker.id);
    } else if (worker.is_busy || !node || threads[*node].state == "RUNNABLE") {
      return {};
    }
  }
  if (std::ssize(pinned) < pool.core_size) pinned.clear();
  return pinned;
}

/// The threads that wait for a task which has not started, by what they are parked on.
using TaskWaiters = std::unordered_map<Address, std::vector<WaitGraph::Node>>;

/// Empty unless all wait, directly or not, for tasks in the queue.
std::vector<std::int64_t> workers_behind_queue(const Pool& pool, const WaitGraph& graph,
                                               const TaskWaiters& hopeful) {
  std::vector<WaitGraph::Node> waiters;
  for (const Address task : pool.awaited_tasks) {
    if (const auto found = hopeful.find(task); found != hopeful.end())
      waiters.insert(waiters.end(), found->second.begin(), found->second.end());
  }
  if (waiters.empty()) return {};
  std::vector<bool> is_stuck(graph.size());
  graph.threads_behind(waiters, is_stuck);
  std::vector<std::int64_t> workers;
  for (const PoolWorker& worker : pool.workers) {
    const std::optional<WaitGraph::Node> node = graph.thread_with(worker.id);
    if (!node || !is_stuck[*node]) return {};
    workers.push_back(worker.id);
  }
  return workers;
}

}  // namespace

std::vector<StarvedPool> find_starved_pools(const Runtime& runtime,
                                            std::span<const Address> objects,
                                            std::span<const JavaThread> threads,
                                            Findings& findings) {
  TaskWaiters hopeful;
  for (WaitGraph::Node i = 0; i < threads.size(); ++i) {
    if (awaits_unstarted_task(threads[i])) hopeful[threads[i].awaited->address].push_back(i);
  }
  const auto is_waiting_worker = [](const JavaThread& thread) {
    return thread.awaited && is_in_method(thread, ".ThreadPoolExecutor", "runWorker");
  };
  if ((hopeful.empty() || std::ranges::none_of(threads, is_waiting_worker)) &&
      std::ranges::none_of(threads, carries_pinned_thread))
    return {};

  const WaitGraph graph(threads);
  std::vector<StarvedPool> starved;
  for (const Pool& pool : read_pools(runtime, objects, threads, findings).pools) {
    // Below its core size, a pool is about to start another worker.
    if (pool.queued.value_or(0) == 0 || pool.workers.empty() ||
        std::ssize(pool.workers) < pool.core_size)
      continue;
    std::vector<std::int64_t> stuck = pool.is_fork_join
                                          ? pinned_carriers(pool, graph, threads)
                                          : workers_behind_queue(pool, graph, hopeful);
    if (stuck.empty()) continue;
    starved.push_back({pool.address, pool.java_class, std::move(stuck), pool.queued.value_or(0),
                       pool.is_fork_join});
  }
  return starved;
}

}  // namespace vmcore
