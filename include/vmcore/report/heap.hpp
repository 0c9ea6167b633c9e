#pragma once

#include "vmcore/analysis/heap_layout.hpp"
#include "vmcore/analysis/histogram.hpp"
#include "vmcore/analysis/search.hpp"
#include "vmcore/report/values.hpp"

// Every result has the same pair: write_text, and write_json for its members of the JSON object.
// `top` limits the result's main list.
namespace vmcore::report {

/// Laid out as `jmap -histo` does.
void write_text(TextWriter& text, const Histogram& histogram, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const Histogram& histogram, std::uint64_t top = kAll);
void write_histogram_rows(JsonWriter& json, std::string_view name,
                          std::span<const HistogramRow> rows);

/// The member `gc`.
void write_gc_state(JsonWriter& json, const std::optional<GcState>& gc);

void write_text(TextWriter& text, const HeapLayout& layout, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const HeapLayout& layout, std::uint64_t top = kAll);

void write_text(TextWriter& text, const ObjectList& list, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const ObjectList& list, std::uint64_t top = kAll);

void write_text(TextWriter& text, const StringList& list, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const StringList& list, std::uint64_t top = kAll);

}  // namespace vmcore::report
