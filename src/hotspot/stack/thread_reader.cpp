#include "hotspot/stack/thread_reader.hpp"

namespace vmcore::hotspot {

std::unique_ptr<ThreadReader> open_threads(const Vm& /*vm*/) {
  throw InputError("unsupported", "threads cannot be read yet");
}

}  // namespace vmcore::hotspot
