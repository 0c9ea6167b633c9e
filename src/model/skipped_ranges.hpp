#pragma once

#include <functional>

#include "vmcore/model/heap.hpp"

// What every back end says of the stretches that its walk could not parse.
namespace vmcore {

/// `at_start` says what is wrong where `skipped` begins.
Finding skip_finding(const Heap& heap, AddressRange skipped, Finding at_start);

/// Completes a coverage that has the bytes of its objects, and its skipped ranges in any order.
/// `report` gets each range whose cause `known` does not give.
void account_for_skips(WalkCoverage& coverage, const Findings& known,
                       const std::function<void(AddressRange)>& report);

}  // namespace vmcore
