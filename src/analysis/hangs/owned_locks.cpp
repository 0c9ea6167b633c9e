#include "analysis/hangs/awaited_table.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "vmcore/analysis/hangs/deadlocks.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore {
namespace {

class LockOwners {
 public:
  explicit LockOwners(std::span<const JavaThread> threads) : graph_(threads) {
    for (std::size_t i = 0; i < threads.size(); ++i) {
      for (const Frame& frame : threads[i].frames) {
        for (const FrameMonitor& monitor : frame.monitors) {
          const bool is_held = monitor.state == MonitorState::locked && !monitor.owner.guessed;
          if (is_held && monitor.owner.object()) by_object_.emplace(monitor.owner.object(), i);
        }
      }
    }
  }

  std::optional<std::size_t> of(const LockWait& wait) const {
    if (wait.owner_id != 0 || wait.kind == WaitKind::park) return graph_.thread_with(wait.owner_id);
    // An unmounted virtual thread takes its lock stack with it into the heap.
    const auto found = by_object_.find(wait.object);
    return found != by_object_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  WaitGraph graph_;
  std::unordered_map<Address, std::size_t> by_object_;
};

std::optional<AwaitedKind> kind_of_owned_lock(const JavaThread& thread, const LockWait& wait) {
  if (wait.initializing != nullptr) return AwaitedKind::class_initialization;
  if (wait.kind == WaitKind::object_wait) return std::nullopt;
  if (wait.kind == WaitKind::park)
    return wait.owner_id != 0 ? std::optional(AwaitedKind::exclusive_lock) : std::nullopt;
  // Monitors are reentrant: a thread that waits for its own has only just got it.
  return wait.owner_id != running_id(thread) ? std::optional(AwaitedKind::monitor) : std::nullopt;
}

std::string describe_owned_lock(const LockWait& wait) {
  if (wait.initializing != nullptr) return "the initialization of class " + wait.initializing->name;
  if (wait.kind == WaitKind::park) return name_blocker(wait);
  return "the monitor of " +
         (wait.type.mirrored != nullptr ? "class " + wait.type.mirrored->name : name_blocker(wait));
}

}  // namespace

std::string name_blocker(const LockWait& wait) {
  std::string name = wait.type.java_class != nullptr ? wait.type.java_class->name : "object";
  if (name.starts_with("java.util.concurrent.")) name = name.substr(0, name.find('$'));
  return fmt::format("the {} at {}", simple_source_name(name), wait.object);
}

void link_owned_locks(std::span<JavaThread> threads) {
  const LockOwners owners(threads);
  AwaitedTable table;
  for (JavaThread& thread : threads) {
    if (!thread.waiting_for) continue;
    LockWait& wait = *thread.waiting_for;
    if (const std::optional<std::size_t> index = owners.of(wait)) {
      const JavaThread& owner = threads[*index];
      if (wait.owner_id == 0) wait.owner_id = owner.id;
      wait.owner_name =
          owner.mounted && owner.mounted->id == wait.owner_id ? owner.mounted->name : owner.name;
    }
    const std::optional<AwaitedKind> kind = kind_of_owned_lock(thread, wait);
    if (!kind || (*kind == AwaitedKind::monitor && wait.owner_id == thread.id)) continue;
    thread.awaited = table.get(*kind, wait.object, [&](Awaited& lock) {
      lock.description = describe_owned_lock(wait);
      if (wait.owner_id != 0) lock.holder_ids.push_back(wait.owner_id);
    });
  }
}

}  // namespace vmcore
