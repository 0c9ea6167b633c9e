#pragma once

#include "vmcore/analysis/hangs/pools.hpp"
#include "vmcore/analysis/threads.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/report/frames.hpp"

namespace vmcore::report {

/// `top` limits the threads, or the groups if there are any.
void write_text(TextWriter& text, const ThreadDump& dump, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const ThreadDump& dump, std::uint64_t top = kAll);

void write_text(TextWriter& text, const Pools& pools, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const Pools& pools, std::uint64_t top = kAll);

/// The member `deadlocks`: a list of thread names for each.
void write_deadlocks(JsonWriter& json, const std::vector<Deadlock>& deadlocks);

}  // namespace vmcore::report
