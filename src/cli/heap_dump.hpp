#pragma once

#include "cli/invocation.hpp"
#include "vmcore/formats/hprof.hpp"

namespace vmcore::cli {

/// Writes the core's heap as HPROF. `options` need say only what the file is to hold.
inline HprofFile dump_heap(Invocation& call, const std::filesystem::path& path,
                           HprofOptions options) {
  const Runtime& runtime = call.runtime();
  std::error_code gone;
  const auto written = std::filesystem::last_write_time(call.arguments().front(), gone);
  options.taken_at =
      gone ? std::chrono::system_clock::now() : std::chrono::file_clock::to_sys(written);
  options.jobs = call.jobs();
  options.progress = call.progress();
  return write_hprof(
      runtime, [&]() -> const HeapGraph& { return call.graph(); }, path, options, call.findings());
}

}  // namespace vmcore::cli
