#pragma once

#include "vmcore/analysis/segments.hpp"
#include "vmcore/formats/hprof.hpp"
#include "vmcore/formats/jar.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const HprofFile& file);
void write_json(JsonWriter& json, const HprofFile& file);

void write_text(TextWriter& text, const HeapSegments& segments);
void write_json(JsonWriter& json, const HeapSegments& segments);

void write_text(TextWriter& text, const JarFile& jar);
void write_json(JsonWriter& json, const JarFile& jar);

}  // namespace vmcore::report
