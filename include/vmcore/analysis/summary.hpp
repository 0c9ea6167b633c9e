#pragma once

#include <functional>
#include <optional>

#include "vmcore/analysis/crash_scene.hpp"
#include "vmcore/analysis/graph/leaks.hpp"
#include "vmcore/analysis/hangs/pools.hpp"
#include "vmcore/analysis/native/native_memory.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore {

/// With more than this, a summary leaves the virtual threads' stacks unread.
inline constexpr std::uint64_t kVirtualThreadsInSummary = 20000;

/// Many class loaders of one class.
struct LoaderGroup {
  const JavaClass* java_class = nullptr;
  std::uint64_t loaders = 0;
  std::uint64_t classes = 0;
};

/// What the diagnoses need beside the threads and the heap. None of it is the process's own text.
struct Symptoms {
  std::vector<Gauge> gauges;
  std::optional<PendingOperation> pending_operation;
  std::vector<StarvedPool> starved_pools;
  std::optional<LoaderGroup> largest_loader_group;
  /// Only if it dwarfs the heap or has run out, and without the texts of its blocks.
  std::optional<NativeMemory> native_memory;
  // Whether the heap holds an OutOfMemoryError that says so.
  bool was_refused_a_thread = false;
  bool was_refused_direct_memory = false;

  /// Null if it could not be read.
  const Gauge* gauge(MemoryPool pool) const;
};

struct HeldMutex {
  std::string name;
  std::string owner;  ///< the thread's name
};

/// What the VM itself was in the middle of.
struct VmActivity {
  std::string operation;  ///< empty if none was running
  std::vector<HeldMutex> mutexes;
};

struct Summary {
  const Process* process = nullptr;
  VmInfo vm;
  CrashScene scene;
  CommandLine command_line;
  std::optional<std::uint64_t> loaded_classes;
  std::optional<std::uint64_t> max_heap_bytes;
  bool gc_in_progress = false;  ///< whether the collector had stopped the program
  std::optional<GcState> gc;
  std::optional<Histogram> histogram;  ///< empty if the heap cannot be walked
  std::optional<Suspect> suspect;      ///< set by add_leak_suspect
  /// The names of the VM's flags that hold no text, sorted. They tell its options from others.
  std::vector<std::string> numeric_flags;
  std::optional<VmClock> clock;
  Symptoms symptoms;
  /// The platform threads and then the virtual ones; empty if there are no virtual ones.
  std::vector<JavaThread> with_virtual_threads;
  VmActivity activity;

  const std::vector<JavaThread>& all_threads() const {
    return with_virtual_threads.empty() ? scene.threads : with_virtual_threads;
  }
  /// Whether it was killed or is a snapshot, and so shows the process as it was running.
  bool was_running() const { return !scene.crash || scene.crash->kind == CrashKind::killed; }
};

/// The first look at a dump. A part that cannot be read is left out, with a finding.
Summary summarize(const Runtime& runtime, unsigned jobs, Findings& findings);

/// All that a signature needs but blame_heap(). It walks the heap only if there was no crash.
Summary summarize_to_sign(const Runtime& runtime, unsigned jobs, Findings& findings);

bool has_run_out_of_heap(const Summary& summary);

/// Whether a full collection is running that will free next to nothing, as in a death spiral.
bool is_collecting_without_gain(const Summary& summary);

/// Whether the VM ran out of memory for the size of one array, and not for what the heap holds.
bool is_request_too_large(const Summary& summary);

/// After an out-of-memory crash or in a death spiral, adds the first leak suspect. Only then is
/// `graph` called; the summary must not outlive what it returns.
void add_leak_suspect(Summary& summary, const std::function<const HeapGraph&()>& graph,
                      Findings& findings);

}  // namespace vmcore
