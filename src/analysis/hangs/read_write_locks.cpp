#include "analysis/hangs/read_write_locks.hpp"

#include <algorithm>
#include <utility>

#include "analysis/hangs/racy_reads.hpp"
#include "model/thread_objects.hpp"

namespace vmcore {
namespace {

std::optional<Object> first_in_lock_queue(const Object& sync) {
  const std::optional<Object> head = sync.follow("head");
  const std::optional<Object> node = head ? head->follow("next") : std::nullopt;
  return node ? node->follow(node->has_field("waiter") ? "waiter" : "thread") : std::nullopt;
}

bool wants_to_read(const JavaThread& thread) {
  constexpr std::size_t kFramesOfLocking = 12;
  const std::span<const Frame> frames = thread.frames;
  const auto java = std::ranges::find_if(
      frames, [](const Frame& frame) { return frame.kind != FrameKind::native; });
  const std::span<const Frame> from_java(java, frames.end());
  return std::ranges::any_of(
      from_java.first(std::min(from_java.size(), kFramesOfLocking)), [](const Frame& frame) {
        return frame.method().class_name.ends_with(".ReentrantReadWriteLock$ReadLock");
      });
}

}  // namespace

std::shared_ptr<const Awaited> ReadWriteLocks::awaited_by(const JavaThread& thread, LockWait& wait,
                                                          const Object& sync) {
  if (wants_to_read(thread)) {
    return table_.get(AwaitedKind::queued_writer, sync.address(), [&](Awaited& turn) {
      turn.description = fmt::format("{} (a writer is first in line)", name_blocker(wait));
      const std::optional<Object> first = first_in_lock_queue(sync);
      if (!first) return;
      const std::int64_t id = id_of_thread(*first);
      if (!graph_) graph_.emplace(threads_);
      const std::optional<WaitGraph::Node> writer = graph_->thread_with(id);
      if (writer && threads_[*writer].waiting_for && !wants_to_read(threads_[*writer]))
        turn.holder_ids.push_back(id);
    });
  }
  auto lock = table_.get(AwaitedKind::read_lock, sync.address(), [&](Awaited& held) {
    held.description = fmt::format("{} (held for reading)", name_blocker(wait));
    add_readers(sync, held);
  });
  if (const auto reader = lock->has_dead_owner ? sync.follow("firstReader") : std::nullopt)
    wait.owner_name = name_of_thread(*reader);
  return lock;
}

/// The lock counts the holds of its first reader, and every other reader its own.
void ReadWriteLocks::add_readers(const Object& sync, Awaited& lock) {
  lock.holder_ids = counted_readers(sync.field("readHolds").address());
  if (const std::optional<Object> first = sync.follow("firstReader")) {
    lock.holder_ids.insert(lock.holder_ids.begin(), id_of_thread(*first));
    lock.has_dead_owner = has_thread_ended(*first);
  }
}

const std::vector<std::int64_t>& ReadWriteLocks::counted_readers(Address counts) {
  if (std::exchange(has_read_counts_, true)) return readers_[counts];
  const JavaClass* counter = runtime_.classes().boot_class(fmt::format("{}$HoldCounter", kSync));
  for (const JavaThread& thread : threads_) {
    attempt_racy_read(findings_, "a thread's read locks", [&] {
      const auto object =
          Object::at(runtime_, thread.mounted ? thread.mounted->object : thread.object);
      if (!object) return;
      for (const ThreadLocalEntry& entry : thread_locals_of(*object)) {
        const std::optional<Object> value = Object::at(runtime_, entry.value);
        if (value && &value->java_class() == counter && value->field("count").integer() > 0)
          readers_[entry.key].push_back(id_of_thread(*object));
      }
    });
  }
  return readers_[counts];
}

}  // namespace vmcore
