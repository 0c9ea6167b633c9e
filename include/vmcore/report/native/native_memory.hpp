#pragma once

#include "vmcore/analysis/native/native_memory.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// "malloc's large blocks".
std::string_view title_of(Area area);

/// `top` limits each list.
void write_text(TextWriter& text, const NativeMemory& native, std::uint64_t top);
void write_json(JsonWriter& json, const NativeMemory& native, std::uint64_t top);
/// All but the areas.
void write_native_details(TextWriter& text, const NativeMemory& native, std::uint64_t top);

void write_text(TextWriter& text, const Mappings& mappings, std::uint64_t top);
void write_json(JsonWriter& json, const Mappings& mappings, std::uint64_t top);

}  // namespace vmcore::report
