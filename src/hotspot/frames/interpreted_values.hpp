#pragma once

#include "hotspot/frames/frame_context.hpp"

namespace vmcore::hotspot {

/// Innermost first.
std::vector<FrameMonitor> read_interpreted_monitors(const FrameContext& context);
std::vector<FrameValue> read_interpreted_locals(const FrameContext& context);
/// From the bottom, without the arguments of a call in progress.
std::vector<FrameValue> read_interpreted_operands(const FrameContext& context);

}  // namespace vmcore::hotspot
