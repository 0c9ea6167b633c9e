#pragma once

#include "vmcore/formats/jfr.hpp"

/// The values of a recording in the words of the JDK's `jfr print`.
namespace vmcore::report {

/// "2026-01-31T12:00:00.123456789Z".
std::string iso_time(std::int64_t nanoseconds);
/// "12:00:00.123 (2026-01-31)".
std::string clock_time(std::int64_t nanoseconds, std::int32_t utc_offset_seconds);
/// "1.25 ms", "3 m 20 s".
std::string time_span(std::int64_t nanoseconds);

/// "a.B.c(int, String[])".
void append_method(std::string& line, const jfr::Method& method);
/// Any value but a struct, an array or a stack, of which it gives only the brackets.
void append_value(std::string& line, const jfr::Value& value, std::int32_t utc_offset_seconds);

}  // namespace vmcore::report
