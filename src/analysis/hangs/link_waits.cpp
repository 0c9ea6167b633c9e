#include <algorithm>
#include <utility>

#include "analysis/hangs/futures.hpp"
#include "analysis/hangs/racy_reads.hpp"
#include "analysis/hangs/read_write_locks.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "analysis/thread_names.hpp"
#include "model/thread_objects.hpp"
#include "vmcore/analysis/hangs/deadlocks.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore {
namespace {

constexpr std::string_view kReentrantSync = "java.util.concurrent.locks.ReentrantLock$Sync";

bool runs_async_task(const JavaThread& thread) {
  return is_in_method(thread, "CompletableFuture$AsyncSupply", "run") ||
         is_in_method(thread, "CompletableFuture$AsyncRun", "run");
}

class WaitLinker {
 public:
  WaitLinker(const Runtime& runtime, std::span<const JavaThread> threads, unsigned jobs,
             Findings& findings)
      : runtime_(runtime),
        threads_(threads),
        jobs_(jobs),
        read_write_locks_(runtime, threads, findings) {
    for (const JavaThread& thread : threads) {
      if (!thread.is_virtual && thread.id != 0) ids_by_tid_.emplace(thread.tid, thread.id);
    }
  }

  /// Null if nothing is to be added to what link_owned_locks() found.
  std::shared_ptr<const Awaited> awaited_by(JavaThread& thread) {
    if (!thread.waiting_for) {
      auto of_vm = awaited_vm_mutex(thread);
      return of_vm ? of_vm : awaited_mutex(thread);
    }
    LockWait& wait = *thread.waiting_for;
    if (wait.type.java_class == nullptr) return nullptr;
    if (wait.kind == WaitKind::park) return awaited_blocker(thread, wait);
    if (wait.kind != WaitKind::object_wait ||
        !wait.type.java_class->is_subclass_of("java.lang.Thread") ||
        !is_in_method(thread, "java.lang.Thread", "join"))
      return nullptr;
    return end_of(Object(runtime_, wait.object));
  }

 private:
  std::shared_ptr<const Awaited> awaited_blocker(const JavaThread& thread, LockWait& wait) {
    const Object blocker(runtime_, wait.object);
    const std::string& name = blocker.java_class().name;
    if (!name.starts_with("java.util.concurrent.") && !blocker.as(kFutureTask)) return nullptr;
    const auto plain = [&](AwaitedKind kind, std::string_view lead, std::int64_t holder = 0) {
      return table_.get(kind, wait.object, [&](Awaited& awaited) {
        awaited.description = std::string(lead) + name_blocker(wait);
        if (holder != 0) awaited.holder_ids.push_back(holder);
      });
    };
    const std::optional<Object> read_write = blocker.as(ReadWriteLocks::kSync);
    if (read_write && wait.owner_id == 0)
      return read_write_locks_.awaited_by(thread, wait, *read_write);
    if (read_write || blocker.as(kReentrantSync)) return reentrant_lock(wait, blocker);
    if (const std::optional<Object> task = blocker.as(kFutureTask)) {
      // A task that is done wakes its waiters before it forgets its runner.
      const auto runner =
          task->field("state").integer() == 0 ? task->follow("runner") : std::nullopt;
      return plain(AwaitedKind::future, "the result of ", runner ? id_of_thread(*runner) : 0);
    }
    if (name.ends_with("CompletableFuture$Signaller")) return completable_future(wait.object);
    if (blocker.as("java.util.concurrent.Semaphore$Sync") && blocker.field("state").integer() <= 0)
      return plain(AwaitedKind::semaphore, "a permit of ");
    constexpr std::int64_t kLockedBits = 0xff;
    if (name.ends_with(".StampedLock") && (blocker.field("state").integer() & kLockedBits) != 0)
      return plain(AwaitedKind::stamped_lock, "");
    if (is_in_method(thread, "java.lang.VirtualThread", "joinNanos"))
      return end_of_virtual_thread(wait.object);
    return nullptr;
  }

  /// Only its owner can release such a lock.
  std::shared_ptr<const Awaited> reentrant_lock(const LockWait& wait, const Object& sync) {
    return table_.get(AwaitedKind::exclusive_lock, wait.object, [&](Awaited& lock) {
      lock.description = name_blocker(wait);
      const std::optional<Object> owner = sync.follow("exclusiveOwnerThread");
      if (!owner) return;
      lock.holder_ids.push_back(wait.owner_id);
      lock.has_dead_owner = has_thread_ended(*owner);
    });
  }

  std::shared_ptr<const Awaited> end_of(const Object& thread) {
    return table_.get(AwaitedKind::thread_end, thread.address(), [&](Awaited& end) {
      end.holder_ids.push_back(id_of_thread(thread));
      end.description = fmt::format("the end of thread #{}", end.holder_ids.front());
    });
  }

  /// A virtual thread is joined through a latch of its own.
  std::shared_ptr<const Awaited> end_of_virtual_thread(Address latch) {
    if (!std::exchange(has_read_latches_, true)) {
      for (const JavaThread& each : threads_) {
        if (!each.is_virtual && !each.mounted) continue;
        const Object thread(runtime_, each.mounted ? each.mounted->object : each.object);
        if (const std::optional<Object> own = thread.follow("termination"))
          joined_.emplace(own->field("sync").address(), thread.address());
      }
    }
    const auto found = joined_.find(latch);
    return found != joined_.end() ? end_of(Object(runtime_, found->second)) : nullptr;
  }

  std::shared_ptr<const Awaited> completable_future(Address signaller) {
    if (!std::exchange(has_read_completers_, true)) find_completers();
    return table_.get(AwaitedKind::future, signaller, [&](Awaited& future) {
      future.description = "the result of a CompletableFuture";
      if (const auto found = completers_.find(signaller); found != completers_.end())
        future.holder_ids.push_back(found->second);
    });
  }

  /// A running task has its future only in a local variable. Reading those takes a while, and
  /// matters only if the task waits too.
  void find_completers() {
    if (std::ranges::none_of(threads_, [](const JavaThread& each) {
          return each.waiting_for && runs_async_task(each);
        }))
      return;
    Findings already_reported;
    for (const JavaThread& thread :
         runtime_.threads().platform_threads({.with_values = true}, jobs_, already_reported)) {
      for (const Frame& frame : thread.frames) {
        if (!frame.method().class_name.starts_with("java.util.concurrent.CompletableFuture$Async"))
          continue;
        for (const FrameValue& local : frame.locals) {
          if (local.referent.java_class == nullptr || !local.object()) continue;
          for (const Address signaller : signallers_of(Object(runtime_, local.object())))
            completers_.emplace(signaller, running_id(thread));
        }
      }
    }
  }

  std::shared_ptr<const Awaited> awaited_vm_mutex(const JavaThread& thread) {
    // Finding the VM's mutexes takes a search, which the threads of an idle VM give no reason for.
    if (thread.os_thread == nullptr || !thread.os_thread->futex_wait || thread.frames.empty() ||
        thread.state != "RUNNABLE" ||
        is_in_method(thread, "java.lang.ref.Reference", "waitForReferencePendingList") ||
        !runtime_.has(Part::vitals))
      return nullptr;
    for (const OwnedMutex& mutex : runtime_.vitals().owned_mutexes()) {
      if (std::ranges::count(mutex.waiters, thread.os_thread) == 0) continue;
      return table_.get(AwaitedKind::native_mutex, mutex.address, [&](Awaited& held) {
        held.description = "the VM's " + mutex.name;
        const auto owner = std::ranges::find(threads_, mutex.owner, &JavaThread::os_thread);
        if (owner != threads_.end() && owner->id != 0) {
          held.holder_ids.push_back(owner->id);
        } else {
          held.description +=
              fmt::format(" (held by {})", name_of_thread(runtime_, {}, *mutex.owner));
        }
      });
    }
    return nullptr;
  }

  /// glibc's mutex is a word that is 2 while threads wait, a count, and its owner's thread id.
  std::shared_ptr<const Awaited> awaited_mutex(const JavaThread& thread) {
    constexpr std::uint32_t kContended = 2;
    if (thread.os_thread == nullptr) return nullptr;
    const std::optional<FutexWait>& wait = thread.os_thread->futex_wait;
    if (!wait || wait->value != kContended) return nullptr;
    const auto mutex = runtime_.memory().try_read<std::array<std::int32_t, 4>>(wait->word);
    if (!mutex) return nullptr;
    const auto [lock, count, owner_tid, users] = *mutex;
    if (lock != kContended || owner_tid <= 0 || users <= 0) return nullptr;
    return table_.get(AwaitedKind::native_mutex, wait->word, [&, tid = owner_tid](Awaited& held) {
      held.description = fmt::format("the native mutex at {}", wait->word);
      if (const auto owner = ids_by_tid_.find(tid); owner != ids_by_tid_.end()) {
        held.holder_ids.push_back(owner->second);
      } else {
        held.description += fmt::format(" (held by native thread {})", tid);
      }
    });
  }

  const Runtime& runtime_;
  std::span<const JavaThread> threads_;
  unsigned jobs_;
  AwaitedTable table_;
  ReadWriteLocks read_write_locks_;
  std::unordered_map<std::int32_t, std::int64_t> ids_by_tid_;
  bool has_read_latches_ = false;
  bool has_read_completers_ = false;
  std::unordered_map<Address, Address> joined_;
  std::unordered_map<Address, std::int64_t> completers_;
};

}  // namespace

void link_waits(const Runtime& runtime, std::span<JavaThread> threads, unsigned jobs,
                Findings& findings) {
  link_owned_locks(threads);
  WaitLinker linker(runtime, threads, jobs, findings);
  for (JavaThread& thread : threads) {
    attempt_racy_read(findings, "what a thread waits for", [&] {
      if (auto awaited = linker.awaited_by(thread)) thread.awaited = std::move(awaited);
    });
  }
}

}  // namespace vmcore
