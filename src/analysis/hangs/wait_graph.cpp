#include "analysis/hangs/wait_graph.hpp"

#include <algorithm>
#include <array>

namespace vmcore {

std::string_view name_of(AwaitedKind kind) {
  constexpr std::array kNames{"monitor",       "exclusive_lock", "read_lock",
                              "queued_writer", "native_mutex",   "class_initialization",
                              "stamped_lock",  "semaphore",      "thread_end",
                              "future"};
  return kNames.at(static_cast<std::size_t>(kind));
}

WaitGraph::WaitGraph(std::span<const JavaThread> threads)
    : threads_(threads), next_(threads.size()), previous_(threads.size()) {
  for (Node i = 0; i < threads.size(); ++i) {
    if (threads[i].id != 0) by_id_[threads[i].id] = i;
    if (threads[i].mounted) by_id_.try_emplace(running_id(threads[i]), i);
  }
  const auto link = [&](Node from, Node to) {
    next_[from].push_back(to);
    previous_[to].push_back(from);
  };
  std::unordered_map<const Awaited*, Node> nodes;
  for (Node i = 0; i < threads.size(); ++i) {
    const Awaited* awaited = threads[i].awaited.get();
    if (awaited == nullptr) continue;
    const auto [known, is_new] = nodes.try_emplace(awaited, size());
    if (is_new) {
      next_.emplace_back();
      previous_.emplace_back();
      for (const std::int64_t id : awaited->holder_ids) {
        if (const std::optional<Node> holder = thread_with(id)) link(known->second, *holder);
      }
    }
    link(i, known->second);
  }
}

std::optional<WaitGraph::Node> WaitGraph::thread_with(std::int64_t id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<WaitGraph::Node> WaitGraph::threads_behind(std::span<const Node> holders,
                                                       std::vector<bool>& seen,
                                                       Through through) const {
  std::vector<Node> queue(holders.begin(), holders.end());
  for (const Node holder : holders) seen[holder] = true;
  std::vector<Node> behind;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const Node node : previous_[queue[i]]) {
      if (seen[node]) continue;
      if (is_thread(node) && through == Through::locks && !threads_[node].awaited->is_lock())
        continue;
      seen[node] = true;
      queue.push_back(node);
      if (is_thread(node)) behind.push_back(node);
    }
  }
  return behind;
}

bool is_in_method(const JavaThread& thread, std::string_view class_suffix, std::string_view name) {
  return std::ranges::any_of(thread.frames, [&](const Frame& frame) {
    return frame.method().name == name && frame.method().class_name.ends_with(class_suffix);
  });
}

}  // namespace vmcore
