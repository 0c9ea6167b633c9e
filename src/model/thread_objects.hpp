#pragma once

#include <map>

#include "vmcore/model/object.hpp"
#include "vmcore/model/thread.hpp"

// What the JDK's classes record of a java.lang.Thread, in any VM. All throw CorruptData.
namespace vmcore {

std::int64_t id_of_thread(const Object& thread);
std::string name_of_thread(const Object& thread);
/// Only for a thread that is known to have started.
bool has_thread_ended(const Object& thread);
/// What a thread with this `parkBlocker` waits for.
std::optional<LockWait> parked_for(const std::optional<Object>& blocker);

struct ThreadLocalEntry {
  Address entry;
  Address key;  ///< null once the ThreadLocal is collected
  Address value;
};

/// The inheritable ones too.
std::vector<ThreadLocalEntry> thread_locals_of(const Object& thread);

/// As JavaThread has it.
struct ThreadState {
  std::string_view name;
  std::string_view detail;
};

inline constexpr ThreadState kRunnable{"RUNNABLE"};
inline constexpr ThreadState kBlocked{"BLOCKED", "on object monitor"};
inline constexpr ThreadState kWaiting{"WAITING", "on object monitor"};
inline constexpr ThreadState kTimedWaiting{"TIMED_WAITING", "on object monitor"};
inline constexpr ThreadState kParked{"WAITING", "parking"};
inline constexpr ThreadState kTimedParked{"TIMED_WAITING", "parking"};
inline constexpr ThreadState kSleeping{"TIMED_WAITING", "sleeping"};

class VirtualThreadStates {
 public:
  explicit VirtualThreadStates(const Runtime& runtime);

  /// Nothing for a virtual thread that has not started, or has ended.
  std::optional<ThreadState> of(const Object& thread) const;

 private:
  std::map<std::int64_t, std::optional<ThreadState>> states_;
};

/// Every java.lang.VirtualThread. This walks the heap.
std::vector<Address> find_virtual_threads(const Runtime& runtime, unsigned jobs,
                                          Findings& findings);

}  // namespace vmcore
