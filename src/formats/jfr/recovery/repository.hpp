#pragma once

#include "formats/jfr/recovery/salvage.hpp"
#include "vmcore/memory/output_file.hpp"

namespace vmcore::jfr {

/// Writes the chunks in `folder`, and finishes the open one with the events that none of them has.
/// Returns how many those are. Throws InputError if the folder is not this VM's repository.
std::uint64_t join_repository(const std::filesystem::path& folder, const RecorderStatus& status,
                              const Salvage& salvage, const FlightRecorder& recorder,
                              OutputFile& out, Findings& findings);

}  // namespace vmcore::jfr
