#pragma once

#include "vmcore/analysis/graph/roots.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {

void write_text(TextWriter& text, const RootList& list);
void write_json(JsonWriter& json, const RootList& list);

void write_text(TextWriter& text, const Referrers& referrers);
void write_json(JsonWriter& json, const Referrers& referrers);

void write_text(TextWriter& text, const Paths& paths);
void write_json(JsonWriter& json, const Paths& paths);

/// A line for each step. A long run of steps through one field is shown once.
void write_path(TextWriter& text, const Path& path, std::size_t indent);
/// A list of steps, as a value.
void write_path(JsonWriter& json, const Path& path);

/// "a.B", or "class a.B" for the java.lang.Class that stands for it.
std::string show_class(const JavaClass& java_class, const JavaClass* mirrored);
/// The members `address` and `class`, and `represents` for a java.lang.Class.
void write_object_members(JsonWriter& json, Address address, const JavaClass& java_class,
                          const JavaClass* mirrored);

}  // namespace vmcore::report
