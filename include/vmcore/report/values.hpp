#pragma once

#include "vmcore/analysis/describe.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

std::string show_name(const std::string& name, bool is_inferred);
std::string show_primitive(Value value);
/// `null`, `0x7f10 a.B`, `0x7f10 java.lang.Long 5`, `0x7f10 a.State "OPEN"` or `0x7f10 "text"`.
std::string show_reference(Address address, const Referent& referent);
std::string show_value(const NamedValue& value);
/// A row of type, name and value for each.
void write_values(TextWriter& text, const std::vector<NamedValue>& values, std::size_t indent);

/// The member `name`, with the class's name or null.
void write_class_name(JsonWriter& json, std::string_view name, const JavaClass* java_class);
/// The members `name`, `type` and `value`, and for a reference `class` and `text`.
void write_value_members(JsonWriter& json, const NamedValue& value);

}  // namespace vmcore::report
