#pragma once

#include "vmcore/analysis/exceptions.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/report/frames.hpp"

namespace vmcore::report {

/// `top` limits the groups.
void write_text(TextWriter& text, const Exceptions& exceptions, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const Exceptions& exceptions, std::uint64_t top = kAll);

}  // namespace vmcore::report
