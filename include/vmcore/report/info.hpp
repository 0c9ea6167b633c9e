#pragma once

#include "vmcore/analysis/info.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// With `all`, also the flags that are at their defaults.
void write_text(TextWriter& text, const Info& info, bool all = false);
void write_json(JsonWriter& json, const Info& info);

/// The rows that say which process and VM this is.
void add_identity_rows(Table& table, const Process& process, const VmInfo& vm);
/// The member `modules`.
void write_modules(JsonWriter& json, const Process& process);
/// The member `process`.
void write_process(JsonWriter& json, const Process& process);
/// The members `vm` and `process`.
void write_identity(JsonWriter& json, const Process& process, const VmInfo& vm);

}  // namespace vmcore::report
