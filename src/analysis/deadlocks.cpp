#include "vmcore/analysis/deadlocks.hpp"

#include <algorithm>
#include <unordered_map>

namespace vmcore {
namespace {

class LockOwners {
 public:
  explicit LockOwners(std::span<const JavaThread> threads) {
    for (std::size_t i = 0; i < threads.size(); ++i) {
      if (threads[i].id != 0) by_id_[threads[i].id] = i;
      // A carrier stands for its virtual thread, unless that is listed too.
      if (threads[i].mounted) by_id_.try_emplace(threads[i].mounted->id, i);
      for (const Frame& frame : threads[i].frames) {
        for (const FrameMonitor& monitor : frame.monitors) {
          const bool is_held = monitor.state == MonitorState::locked && !monitor.owner.guessed;
          if (is_held && monitor.owner.object()) by_object_.emplace(monitor.owner.object(), i);
        }
      }
    }
  }

  std::optional<std::size_t> of(const LockWait& wait) const {
    if (const auto found = by_id_.find(wait.owner_id); found != by_id_.end()) return found->second;
    if (wait.owner_id != 0 || wait.kind == WaitKind::park) return std::nullopt;
    // An unmounted virtual thread takes its lock stack with it into the heap.
    const auto found = by_object_.find(wait.object);
    return found != by_object_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  std::unordered_map<std::int64_t, std::size_t> by_id_;
  std::unordered_map<Address, std::size_t> by_object_;
};

std::optional<std::size_t> blocker_of(std::span<const JavaThread> threads, std::size_t index,
                                      const LockOwners& owners) {
  const std::optional<LockWait>& wait = threads[index].waiting_for;
  if (!wait || wait->kind == WaitKind::object_wait) return std::nullopt;
  const std::optional<std::size_t> owner = owners.of(*wait);
  // Monitors are reentrant: a thread that waits for its own has only just got it.
  return owner == index && wait->kind != WaitKind::park ? std::nullopt : owner;
}

}  // namespace

std::vector<Deadlock> find_deadlocks(std::span<const JavaThread> threads) {
  const LockOwners owners(threads);
  std::vector<Deadlock> deadlocks;
  // Each thread waits for at most one other, so each is visited once.
  std::vector<bool> visited(threads.size());
  for (std::size_t start = 0; start < threads.size(); ++start) {
    std::vector<std::size_t> path;
    std::optional<std::size_t> next = start;
    for (; next && !visited[*next]; next = blocker_of(threads, *next, owners)) {
      visited[*next] = true;
      path.push_back(*next);
    }
    path.erase(path.begin(), next ? std::ranges::find(path, *next) : path.end());
    if (path.empty()) continue;
    std::ranges::rotate(path, std::ranges::min_element(path));
    Deadlock& deadlock = deadlocks.emplace_back(Deadlock{std::move(path)});
    for (const std::size_t index : deadlock.threads) deadlock.names.push_back(threads[index].name);
  }
  std::ranges::sort(deadlocks, {}, &Deadlock::threads);
  return deadlocks;
}

void name_lock_owners(std::span<JavaThread> threads) {
  const LockOwners owners(threads);
  for (JavaThread& thread : threads) {
    if (!thread.waiting_for) continue;
    LockWait& wait = *thread.waiting_for;
    const std::optional<std::size_t> index = owners.of(wait);
    if (!index) continue;
    const JavaThread& owner = threads[*index];
    if (wait.owner_id == 0) wait.owner_id = owner.id;
    wait.owner_name =
        owner.mounted && owner.mounted->id == wait.owner_id ? owner.mounted->name : owner.name;
  }
}

}  // namespace vmcore
