#pragma once

#include "vmcore/dump/native_summary.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// `top` is the number of frames to list.
void write_text(TextWriter& text, const NativeSummary& summary, std::uint64_t top,
                Detail detail = Detail::one_screen);
/// Under the keys of a Summary, of which those about Java are null or empty.
void write_json(JsonWriter& json, const NativeSummary& summary, std::uint64_t top);

}  // namespace vmcore::report
