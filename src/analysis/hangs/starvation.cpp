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

}  // namespace

std::vector<StarvedPool> find_starved_pools(const Runtime& runtime,
                                            std::span<const Address> objects,
                                            std::span<const JavaThread> threads,
                                            Findings& findings) {
  using Node = WaitGraph::Node;
  std::vector<Node> hopeful;
  for (Node i = 0; i < threads.size(); ++i) {
    if (awaits_unstarted_task(threads[i])) hopeful.push_back(i);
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
    std::vector<Node> waiters;
    std::ranges::copy_if(hopeful, std::back_inserter(waiters), [&](Node each) {
      return std::ranges::binary_search(pool.awaited_tasks, threads[each].awaited->address);
    });
    std::vector<bool> is_stuck(graph.size());
    graph.threads_behind(waiters, is_stuck);
    // A ForkJoinPool adds workers for those that wait for a future.
    const bool are_all_stuck = std::ranges::all_of(pool.workers, [&](const PoolWorker& worker) {
      const std::optional<Node> node = graph.thread_with(worker.id);
      return node && (pool.is_fork_join ? carries_pinned_thread(threads[*node]) : is_stuck[*node]);
    });
    if (!are_all_stuck) continue;
    starved.push_back(
        {pool.address, pool.java_class, {}, pool.queued.value_or(0), pool.is_fork_join});
    for (const PoolWorker& worker : pool.workers) starved.back().worker_ids.push_back(worker.id);
  }
  return starved;
}

}  // namespace vmcore
