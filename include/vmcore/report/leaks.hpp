#pragma once

#include "vmcore/analysis/diff.hpp"
#include "vmcore/analysis/graph/leaks.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const Retainers& retainers);
void write_json(JsonWriter& json, const Retainers& retainers);

void write_text(TextWriter& text, const Leaks& leaks, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const Leaks& leaks, std::uint64_t top = kAll);
void write_suspect_members(JsonWriter& json, const Suspect& suspect);

void write_text(TextWriter& text, const HeapDiff& diff, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const HeapDiff& diff, std::uint64_t top = kAll);

}  // namespace vmcore::report
