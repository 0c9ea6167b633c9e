#pragma once

#include "vmcore/analysis/inspect.hpp"
#include "vmcore/analysis/memory_dump.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/analysis/whatis.hpp"
#include "vmcore/report/values.hpp"

// What lies at one address.
namespace vmcore::report {

/// `depth` counts the levels of objects whose content is shown.
void write_text(TextWriter& text, const ObjectDetail& detail, std::uint64_t top = kAll,
                std::uint64_t depth = 1);
void write_json(JsonWriter& json, const ObjectDetail& detail, std::uint64_t top = kAll,
                std::uint64_t depth = 1);

void write_text(TextWriter& text, const Place& place);
void write_json(JsonWriter& json, const Place& place);

void write_text(TextWriter& text, const MemoryDump& dump);
void write_json(JsonWriter& json, const MemoryDump& dump);

}  // namespace vmcore::report
