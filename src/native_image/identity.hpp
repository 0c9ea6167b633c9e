#pragma once

#include "vmcore/model/runtime.hpp"

namespace vmcore::native_image {

struct Identity {
  VmInfo vm;
  const Module* module = nullptr;  ///< the executable or library that is the image
};

std::optional<Identity> find_identity(const Process& process);

}  // namespace vmcore::native_image
