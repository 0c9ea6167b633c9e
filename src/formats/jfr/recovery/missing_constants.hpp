#pragma once

#include "formats/jfr/recovery/keys.hpp"
#include "formats/jfr/sink.hpp"

namespace vmcore::jfr {

/// Writes the pools of a checkpoint that defines what `keys` lacks, as far as the VM still has it,
/// and returns their number. The VM would have written these when it next flushed.
std::uint64_t write_missing_constants(Sink& out, Keys& keys, const Salvage& salvage,
                                      const FlightRecorder& recorder, const Clock& clock,
                                      Findings& findings);

}  // namespace vmcore::jfr
