#pragma once

#include "vmcore/analysis/top.hpp"
#include "vmcore/analysis/verify.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const Verification& result, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const Verification& result, std::uint64_t top = kAll);

}  // namespace vmcore::report
