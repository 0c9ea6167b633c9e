#pragma once

#include "vmcore/analysis/graph/retained_groups.hpp"
#include "vmcore/analysis/segments.hpp"
#include "vmcore/analysis/summary.hpp"
#include "vmcore/analysis/threads.hpp"
#include "vmcore/analysis/verify.hpp"

namespace vmcore {

/// A result, or the reason that there is none.
template <class T>
struct Attempted {
  std::optional<T> result;
  std::string why_not;
};

/// The answers of all the main analyses of one dump.
struct CoreReport {
  Summary summary;
  Attempted<ThreadDump> threads;  ///< grouped, with the virtual ones
  Attempted<Verification> verification;
  Attempted<Leaks> leaks;
  Attempted<RetainedGroup> retained;
  Attempted<HeapSegments> segments;
  Attempted<NativeMemory> native_memory;
};

/// A part that fails costs no other. The report must not outlive what `graph` returns.
CoreReport compile_core_report(const Runtime& runtime,
                               const std::function<const HeapGraph&()>& graph, unsigned jobs,
                               Findings& findings);

}  // namespace vmcore
