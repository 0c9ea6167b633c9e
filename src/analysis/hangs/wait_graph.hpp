#pragma once

#include <span>
#include <unordered_map>

#include "vmcore/model/thread.hpp"

namespace vmcore {

/// Who waits for whom. The first nodes are the threads, by their index. Each leads to the node of
/// what it awaits, and that to the threads that hold it.
class WaitGraph {
 public:
  using Node = std::size_t;
  enum class Through { anything, locks };

  explicit WaitGraph(std::span<const JavaThread> threads);

  std::size_t size() const { return next_.size(); }
  bool is_thread(Node node) const { return node < threads_.size(); }
  std::span<const Node> next(Node node) const { return next_[node]; }
  /// The thread with this Java id, or else the carrier that runs it.
  std::optional<Node> thread_with(std::int64_t id) const;

  /// The threads that wait for `holders`, directly or not, the nearest first. It passes over the
  /// nodes in `seen`, which has size(), and adds those that it meets.
  std::vector<Node> threads_behind(std::span<const Node> holders, std::vector<bool>& seen,
                                   Through through = Through::anything) const;

 private:
  std::span<const JavaThread> threads_;
  std::unordered_map<std::int64_t, Node> by_id_;
  std::vector<std::vector<Node>> next_;
  std::vector<std::vector<Node>> previous_;
};

/// A carrier stands for the virtual thread that it runs.
inline const std::string& running_state(const JavaThread& thread) {
  return thread.mounted ? thread.mounted->state : thread.state;
}
inline std::int64_t running_id(const JavaThread& thread) {
  return thread.mounted ? thread.mounted->id : thread.id;
}

/// Whether one of the thread's Java frames is of a class whose name ends so, and of that method.
bool is_in_method(const JavaThread& thread, std::string_view class_suffix, std::string_view name);

}  // namespace vmcore
