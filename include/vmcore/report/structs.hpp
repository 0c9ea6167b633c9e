#pragma once

#include "vmcore/analysis/structs.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const StructsView& view, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const StructsView& view, std::uint64_t top = kAll);

void write_text(TextWriter& text, const FieldAnswer& answer);
void write_json(JsonWriter& json, const FieldAnswer& answer);

}  // namespace vmcore::report
