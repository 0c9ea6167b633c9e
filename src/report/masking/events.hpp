#pragma once

#include "vmcore/formats/jfr_recovery.hpp"

namespace vmcore::report::masking {

/// Leaves of each text field only its length. Numbers, classes, methods and stacks stay.
void mask_events(jfr::LastEvents& recording);

}  // namespace vmcore::report::masking
