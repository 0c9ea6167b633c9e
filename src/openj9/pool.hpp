#pragma once

#include <functional>

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// Visits each element that is in use in a J9Pool, which may be null.
void for_each_in_pool(const Vm& vm, const StructPtr& pool,
                      const std::function<void(const StructPtr&)>& visit);

}  // namespace vmcore::openj9
