#pragma once

#include <memory>

#include <functional>

#include "hotspot/vm.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::hotspot {

class StackReader;
struct ThreadRecord;

/// A thread whose stack `reader` has just walked.
struct ObservedThread {
  JavaThread& thread;
  const ThreadRecord* record;  ///< null for an unmounted virtual thread
  bool at_rest;                ///< if not, it may be halfway through changing anything of its own
  StackReader& reader;
  Findings& damage;
};

/// Is called from several threads at once.
using StackObserver = std::function<void(const ObservedThread&)>;

/// A ThreadReader that also shows the rest of the back end each physical stack.
class ObservedThreads : public ThreadReader {
 public:
  virtual std::vector<JavaThread> read_platform(const StackOptions& options,
                                                const StackObserver& observe, unsigned jobs,
                                                Findings& findings) const = 0;
  /// What the search of the heap meets goes into `of_heap`.
  virtual void read_unmounted(const StackOptions& options, const StackObserver& observe,
                              unsigned jobs, Findings& of_heap, Findings& findings) const = 0;

  std::vector<JavaThread> platform_threads(const StackOptions& options, unsigned jobs,
                                           Findings& findings) const final {
    return read_platform(options, {}, jobs, findings);
  }
};

std::unique_ptr<ObservedThreads> open_threads(const Vm& vm);

}  // namespace vmcore::hotspot
