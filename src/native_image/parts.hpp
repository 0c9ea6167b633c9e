#pragma once

#include "native_image/vm.hpp"

// The parts of the Runtime that only the Vm opens.
namespace vmcore::native_image {

std::unique_ptr<ObjectLinks> open_links(const Vm& vm);
std::unique_ptr<ThreadReader> open_thread_reader(const Vm& vm);
std::unique_ptr<Integrity> open_integrity(const Vm& vm);
std::unique_ptr<NativeNames> open_native_names(const Vm& vm);
std::unique_ptr<CodeReader> open_code_reader(const Vm& vm);
std::optional<Crash> read_crash(const Vm& vm);

}  // namespace vmcore::native_image
