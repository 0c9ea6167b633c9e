#pragma once

#include "vmcore/memory/process.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// What the notes of a cut core still say, when the VM's tables are lost. `top` limits the threads.
void write_process_facts(TextWriter& text, const Process& process, std::uint64_t top);

/// The same under the keys of `summary` or `info`, whose other keys are null or empty.
void write_process_as_summary(JsonWriter& json, const Process& process);
void write_process_as_info(JsonWriter& json, const Process& process);

}  // namespace vmcore::report
