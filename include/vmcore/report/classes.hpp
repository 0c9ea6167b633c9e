#pragma once

#include "vmcore/analysis/classes.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const ClassList& list, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const ClassList& list, std::uint64_t top = kAll);

void write_text(TextWriter& text, const DuplicateClasses& list, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const DuplicateClasses& list, std::uint64_t top = kAll);

void write_text(TextWriter& text, const LoaderList& list, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const LoaderList& list, std::uint64_t top = kAll);

void write_text(TextWriter& text, const ClassDetails& details, std::uint64_t top = kAll);
void write_json(JsonWriter& json, const ClassDetails& details, std::uint64_t top = kAll);

}  // namespace vmcore::report
