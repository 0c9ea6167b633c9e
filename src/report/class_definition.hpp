#pragma once

#include "vmcore/report/classes.hpp"

// A class's state, methods and constant pool, as far as a ClassDetail has them.
namespace vmcore::report {

void write_state(TextWriter& text, const ClassDetail& detail);
void write_methods(TextWriter& text, const ClassDetail& detail);
void write_definition(JsonWriter& json, const ClassDetail& detail);

}  // namespace vmcore::report
