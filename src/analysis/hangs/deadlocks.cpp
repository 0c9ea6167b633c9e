#include "vmcore/analysis/hangs/deadlocks.hpp"

#include <algorithm>

#include "analysis/hangs/wait_graph.hpp"

namespace vmcore {
namespace {

/// As in jstack, a timeout does not excuse a cycle of exclusive locks.
bool will_time_out(const JavaThread& thread) {
  return running_state(thread) == "TIMED_WAITING" && thread.awaited &&
         thread.awaited->kind != AwaitedKind::exclusive_lock;
}

/// One depth-first search of the whole graph.
class CycleSearch {
 public:
  explicit CycleSearch(std::span<const JavaThread> threads)
      : threads_(threads), graph_(threads), depths_(graph_.size(), kUnseen) {}

  std::vector<Deadlock> run() {
    for (Node start = 0; start < threads_.size(); ++start) {
      enter(start);
      while (!path_.empty()) step();
    }
    return std::move(deadlocks_);
  }

 private:
  using Node = WaitGraph::Node;
  static constexpr std::size_t kUnseen = SIZE_MAX;
  static constexpr std::size_t kLeft = SIZE_MAX - 1;

  struct Visit {
    Node node;
    std::size_t followed = 0;
  };

  void enter(Node node) {
    if (depths_[node] == kUnseen) {
      if (graph_.is_thread(node) && will_time_out(threads_[node])) return;
      depths_[node] = path_.size();
      path_.push_back({node});
    } else if (depths_[node] != kLeft && depths_[node] >= reported_depth_) {
      report(depths_[node]);
    }
  }

  void step() {
    Visit& visit = path_.back();
    const std::span<const Node> next = graph_.next(visit.node);
    if (visit.followed < next.size()) return enter(next[visit.followed++]);
    depths_[visit.node] = kLeft;
    path_.pop_back();
    reported_depth_ = std::min(reported_depth_, path_.size());
  }

  void report(std::size_t depth) {
    Deadlock& deadlock = deadlocks_.emplace_back();
    for (const Visit& visit : std::span(path_).subspan(depth)) {
      if (graph_.is_thread(visit.node)) deadlock.threads.push_back(visit.node);
    }
    std::ranges::rotate(deadlock.threads, std::ranges::min_element(deadlock.threads));
    for (const Node node : deadlock.threads) deadlock.names.push_back(threads_[node].name);
    reported_depth_ = path_.size();
  }

  std::span<const JavaThread> threads_;
  WaitGraph graph_;
  std::vector<std::size_t> depths_;
  std::vector<Visit> path_;
  std::size_t reported_depth_ = 0;  // a cycle from above it would share nodes with a reported one
  std::vector<Deadlock> deadlocks_;
};

}  // namespace

std::vector<Deadlock> find_deadlocks(std::span<const JavaThread> threads) {
  std::vector<Deadlock> deadlocks = CycleSearch(threads).run();
  std::ranges::sort(deadlocks, {}, &Deadlock::threads);
  return deadlocks;
}

}  // namespace vmcore
