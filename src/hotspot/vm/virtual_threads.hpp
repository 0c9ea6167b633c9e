#pragma once

#include "vmcore/model/object.hpp"

namespace vmcore::hotspot {

/// False only if no virtual thread was ever made: their class is loaded whether used or not.
inline bool may_have_virtual_threads(const Runtime& runtime) {
  const JavaClass* type = runtime.classes().boot_class("java.lang.VirtualThread");
  if (type == nullptr || !type->statics_base) return false;
  const std::optional<Value> set_on_first_use = static_value(runtime, *type, "DEFAULT_SCHEDULER");
  return !set_on_first_use || set_on_first_use->address();
}

}  // namespace vmcore::hotspot
