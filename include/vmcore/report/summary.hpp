#pragma once

#include "vmcore/analysis/summary.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// Said in place of a leak suspect, where is_request_too_large holds.
inline constexpr std::string_view kRequestTooLarge =
    "the heap is nearly empty, so one allocation was too large for it";

/// `top` is the number of classes to list.
void write_text(TextWriter& text, const Summary& summary, std::uint64_t top,
                Detail detail = Detail::one_screen);
void write_json(JsonWriter& json, const Summary& summary, std::uint64_t top);

}  // namespace vmcore::report
