#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/process.hpp"
#include "vmcore/model/parts/settings.hpp"
#include "vmcore/model/parts/vm_memory.hpp"

namespace vmcore {

enum class MemoryPool { metaspace, class_space, code_cache, direct_memory };

/// As JSON has it.
std::string_view name_of(MemoryPool pool);

/// How full one of the VM's kinds of memory is.
struct Gauge {
  MemoryPool pool = MemoryPool::metaspace;
  std::optional<std::uint64_t> used_bytes;
  std::optional<std::uint64_t> limit_bytes;
  bool has_given_up = false;  ///< the VM has turned off what needs this memory

  bool is_filled_to(double share) const;
};

struct VmClock {
  std::int64_t start_milliseconds = 0;  ///< since 1970
  double uptime_seconds = 0;
  bool is_lower_bound = false;  ///< the VM last noted the time at a safepoint
};

/// A safepoint or handshake that the VM is waiting for.
struct PendingOperation {
  std::string name;  ///< empty for a periodic safepoint
  bool is_handshake = false;
  std::vector<Address> late_threads;  ///< the VM's records of those that have not stopped
  std::optional<double> seconds;      ///< how long it has waited
  bool has_timed_out = false;         ///< and the VM killed the late thread for that
  Address requester;  ///< the Java thread that waits for a handshake without the VM's thread
};

struct VmEvent {
  double seconds = 0;  ///< since the VM started
  Address thread;      ///< the VM's record of it; may be null
  std::string text;
  bool has_thread_ended = false;  ///< and another may have its address by now
};

/// A ring in which the VM keeps its newest events of one kind.
struct EventLog {
  std::string name;
  std::vector<VmEvent> events;  ///< oldest first
};

/// One of the VM's own global locks, while a thread holds it.
struct OwnedMutex {
  std::string name;
  Address address;
  const OsThread* owner = nullptr;
  std::vector<const OsThread*> waiters;
};

/// How the VM as a whole was doing.
class Vitals {
 public:
  virtual ~Vitals() = default;

  virtual std::vector<Gauge> gauges(Findings& findings) const = 0;
  /// Nothing if the core lacks the VM's counters.
  virtual std::optional<VmClock> clock() const = 0;
  /// `signalled` is the thread that died of a SIGILL from its own process, if any did.
  virtual std::optional<PendingOperation> pending_operation(const OsThread* signalled) const = 0;
  /// The name of the VM operation that is running or waits for its safepoint; empty if none is.
  virtual std::string running_operation() const = 0;
  virtual const std::vector<OwnedMutex>& owned_mutexes() const = 0;
  /// In the order of the VM's own error log.
  virtual std::vector<EventLog> event_logs(Findings& findings) const = 0;
  /// What the VM was allowed, and what it took the machine to have.
  virtual std::vector<Setting> limits() const = 0;
  virtual VmMemoryMap memory_map(Findings& findings) const = 0;
  /// Nothing if tracking was off. The VM measures its stacks only when it is asked for this, so
  /// `touched_stack_bytes` stands in for an old measure.
  virtual std::optional<std::vector<TrackedCategory>> tracked_memory(
      std::uint64_t touched_stack_bytes) const = 0;
};

}  // namespace vmcore
