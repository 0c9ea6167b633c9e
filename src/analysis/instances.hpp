#pragma once

#include <functional>

#include "vmcore/analysis/histogram.hpp"

namespace vmcore {

using ClassFilter = std::function<bool(const JavaClass&)>;

struct Census {
  Histogram histogram;
  std::vector<HeapObject> instances;  ///< of the chosen classes, in address order
};

/// Both from one walk.
Census take_census(const Runtime& runtime, const ClassFilter& is_chosen, unsigned jobs,
                   Findings& findings);

/// In address order.
std::vector<Address> find_instances(const Runtime& runtime, const ClassFilter& is_chosen,
                                    unsigned jobs, Findings& findings);

}  // namespace vmcore
