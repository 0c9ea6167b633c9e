#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/process.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore {

enum class WaitKind {
  monitor_enter,
  monitor_reenter,  ///< woken in Object.wait(), and needs the monitor back
  object_wait,
  park,
};

std::string_view name_of(WaitKind kind);

/// The monitor or java.util.concurrent blocker that a thread waits for.
struct LockWait {
  WaitKind kind = WaitKind::monitor_enter;
  Address object;
  ObjectType type;
  Address monitor;            ///< the VM's own record of it; null for a parked thread
  std::int64_t owner_id = 0;  ///< the Java id of the thread that holds it; zero if none is known
  std::optional<std::string> owner_name;
  const JavaClass* initializing = nullptr;  ///< if it waits for another thread to initialize this
};

/// The locks come first.
enum class AwaitedKind {
  monitor,
  exclusive_lock,
  read_lock,      ///< a writer waits for the readers
  queued_writer,  ///< a reader waits behind a writer that came first
  native_mutex,
  class_initialization,
  stamped_lock,
  semaphore,
  thread_end,
  future,
};

std::string_view name_of(AwaitedKind kind);

/// What other threads must release or finish before a thread can go on. Its waiters share it.
struct Awaited {
  AwaitedKind kind = AwaitedKind::monitor;
  Address address;
  std::string description;               ///< "the ReentrantLock at 0x..."; it quotes no data
  std::vector<std::int64_t> holder_ids;  ///< Java's ids of all that the core shows
  bool has_dead_owner = false;           ///< LockWait::owner_name then names it

  bool is_lock() const { return kind < AwaitedKind::thread_end; }
};

/// The virtual thread that a carrier is running.
struct MountedThread {
  std::string name;
  std::int64_t id = 0;
  Address object;
  std::string state;
  std::string state_detail;
};

struct JavaThread {
  std::string name;
  std::int32_t tid = 0;  ///< the operating system's id
  std::string state;     ///< as java.lang.Thread.State names it
  bool is_virtual = false;
  Address address;  ///< of the VM's own record of the thread
  Address object;   ///< the java.lang.Thread
  AddressRange stack;
  const OsThread* os_thread = nullptr;  ///< its registers, if the core has them

  std::vector<Frame> frames;  ///< Java frames, innermost first
  /// The pc, sp and fp of each native caller of Java code, innermost first.
  std::vector<Registers> native_callers;
  std::string broken_because;  ///< empty if the stack was followed to its end

  std::int64_t id = 0;  ///< Thread.threadId()
  bool daemon = false;
  int priority = 0;
  std::string state_detail;  ///< "sleeping", "parking", "on object monitor" or empty
  bool crashed = false;      ///< set by dump_threads
  /// On a carrier, this is what the mounted thread waits for.
  std::optional<LockWait> waiting_for;
  std::optional<MountedThread> mounted;
  std::int64_t carrier_id = 0;             ///< of a mounted virtual thread
  std::shared_ptr<const Awaited> awaited;  ///< set by link_waits; null if it waits for no thread
};

/// A frame lists the monitor that it is entering and the one that wait() released as if it held
/// them. This corrects their states from what the thread waits for.
void mark_awaited_monitors(JavaThread& thread);

/// Hands on what went wrong in one thread. Only one `at_rest` must have everything in order.
void report_thread_damage(const JavaThread& thread, bool at_rest, const Findings& damage,
                          Findings& findings);

struct StackOptions {
  bool with_values = false;
};

/// Reads a VM's Java threads. A damaged thread is recorded and costs no other.
class ThreadReader {
 public:
  virtual ~ThreadReader() = default;

  virtual std::vector<JavaThread> platform_threads(const StackOptions& options, unsigned jobs,
                                                   Findings& findings) const = 0;
  /// The live virtual threads that no carrier is running, by id. This walks the heap.
  virtual std::vector<JavaThread> unmounted_threads(const StackOptions& options, unsigned jobs,
                                                    Findings& findings) const = 0;
  /// False only if the program never made a virtual thread. This takes no walk of the heap.
  virtual bool may_have_unmounted_threads() const { return true; }
};

}  // namespace vmcore
