#pragma once

#include "native_image/code/frame_record.hpp"
#include "native_image/vm.hpp"
#include "vmcore/model/frame.hpp"

namespace vmcore::native_image {

/// A reference in a stack slot or a register, with the class of its object.
FrameValue reference_value(const Vm& vm, Address object, Address slot);

/// Fills in the locals, operands and monitors of `frames`, which are those of `record`, for the
/// physical frame at their sp. `thread` is its IsolateThread. Throws CorruptData.
void add_recorded_values(const Vm& vm, const FrameRecord& record, Address thread,
                         std::span<Frame> frames);

}  // namespace vmcore::native_image
