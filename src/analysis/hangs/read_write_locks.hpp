#pragma once

#include <span>
#include <unordered_map>

#include "analysis/hangs/awaited_table.hpp"
#include "analysis/hangs/wait_graph.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore {

/// Finds who keeps a thread from a ReentrantReadWriteLock that no writer holds.
class ReadWriteLocks {
 public:
  static constexpr std::string_view kSync =
      "java.util.concurrent.locks.ReentrantReadWriteLock$Sync";

  ReadWriteLocks(const Runtime& runtime, std::span<const JavaThread> threads, Findings& findings)
      : runtime_(runtime), threads_(threads), findings_(findings) {}

  /// `sync` is the lock's kSync, on which the thread is parked.
  std::shared_ptr<const Awaited> awaited_by(const JavaThread& thread, LockWait& wait,
                                            const Object& sync);

 private:
  void add_readers(const Object& sync, Awaited& lock);
  /// The threads with a count above zero in a lock's ThreadLocal.
  const std::vector<std::int64_t>& counted_readers(Address counts);

  const Runtime& runtime_;
  std::span<const JavaThread> threads_;
  Findings& findings_;
  std::optional<WaitGraph> graph_;
  AwaitedTable table_;
  bool has_read_counts_ = false;
  std::unordered_map<Address, std::vector<std::int64_t>> readers_;
};

}  // namespace vmcore
