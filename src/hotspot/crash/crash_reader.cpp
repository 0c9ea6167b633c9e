#include "hotspot/crash/crash_reader.hpp"

namespace vmcore::hotspot {

std::optional<Crash> read_crash(const Vm& /*vm*/, Findings& /*findings*/) {
  throw InputError("unsupported", "the crash cannot be read yet");
}

}  // namespace vmcore::hotspot
