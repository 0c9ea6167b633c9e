#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// The formats that only the release tells apart. See structs/hotspot/quirks.json.
struct ReleaseFormats {
  bool mirror_in_interpreted_frames = false;
  unsigned stream_bias = 0;
  bool virtual_objects_have_root_flag = false;
  bool virtual_fields_in_declared_order = false;
};

inline ReleaseFormats read_release_formats(const Vm& vm) {
  const Capability formats = vm.capability("quirks");
  const auto since = [&](std::string_view key) { return vm.vm().major >= formats.constant(key); };
  return {since("Quirk::mirror_in_interpreted_frames_since"),
          since("Quirk::streams_avoid_zero_since") ? 1U : 0U,
          since("Quirk::virtual_objects_have_root_flag_since"),
          since("Quirk::virtual_fields_in_declared_order_since")};
}

}  // namespace vmcore::hotspot
