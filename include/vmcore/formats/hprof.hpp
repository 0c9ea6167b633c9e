#pragma once

#include <chrono>
#include <filesystem>
#include <functional>

#include "vmcore/analysis/heap_graph.hpp"

namespace vmcore {

struct HprofOptions {
  bool live = false;    ///< leave out what no root leads to
  bool gzip = false;    ///< in blocks, as `jcmd GC.heap_dump -gz` does
  bool redact = false;  ///< zero every primitive field and element
  std::chrono::system_clock::time_point taken_at;
  unsigned jobs = 1;
  Progress progress = Progress::hidden;
  /// No segment is longer, and an array that would not fit in one is cut short. The default is
  /// the most that the format can hold.
  std::uint32_t segment_bytes = UINT32_MAX;
};

struct HprofFile {
  std::filesystem::path path;
  std::uint64_t bytes = 0;    ///< of the file
  std::uint64_t objects = 0;  ///< with the Class object of each class
  std::uint64_t classes = 0;
  std::uint64_t threads = 0;
  std::uint64_t roots = 0;
};

/// Gives the graph of the same Runtime. Building it takes time and memory.
using GraphSource = std::function<const HeapGraph&()>;

/// Writes an HPROF 1.0.2 heap dump in which every reference resolves, whole or not at all.
/// `graph` is called only for `live`, or to tell whether references to no object are damage; its
/// findings then bear on the file too.
HprofFile write_hprof(const Runtime& runtime, const GraphSource& graph,
                      const std::filesystem::path& path, const HprofOptions& options,
                      Findings& findings);

}  // namespace vmcore
