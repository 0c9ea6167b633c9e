#pragma once

#include "vmcore/analysis/triage.hpp"
#include "vmcore/report/writers/json_writer.hpp"
#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {

/// `top` limits the cores that are listed under each signature, and the failures.
void write_text(TextWriter& text, const Triage& triage, std::uint64_t top);
void write_json(JsonWriter& json, const Triage& triage, std::uint64_t top);

std::uint64_t count_cores(const Triage& triage);
/// "12 cores with 3 signatures, 1 file failed".
std::string triage_headline(const Triage& triage);
/// How many of the cores are corrupt; "-" if none was verified.
std::string count_corrupt(const Bucket& bucket);

/// The members that say what was found: signature, title, vm_version, verdict and error.
void write_outcome(JsonWriter& json, const CoreRecord& record);

}  // namespace vmcore::report
