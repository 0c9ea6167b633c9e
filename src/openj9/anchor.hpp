#pragma once

#include <functional>

#include "vmcore/memory/process.hpp"

namespace vmcore::openj9 {

/// The start of the VM's J9RAS structure, which never changes. The blob describes the rest.
struct Anchor {
  Address address;
  std::int32_t length = 0;
  Address blob;  ///< null if the VM loaded none
};

/// Offers each J9RAS in the process to `accept`, the likeliest first, until that returns true.
void find_anchors(const Process& process, const std::function<bool(const Anchor&)>& accept);

}  // namespace vmcore::openj9
