#include "vmcore/model/gc_state.hpp"

#include <fmt/format.h>

#include <array>

namespace vmcore {

std::string_view name_of(GcKind kind) {
  constexpr std::array kNames{"", "young", "mixed", "full", "concurrent"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(GcPhase phase) {
  constexpr std::array kNames{
      "",       "evacuate",          "evacuation_failure", "update_references",
      "mark",   "compute_addresses", "adjust_pointers",    "compact",
      "cleanup"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::string describe(GcState state) {
  constexpr std::array kDoings{"",
                               ", copying live objects",
                               ", out of room to copy objects to",
                               ", updating references",
                               ", marking live objects",
                               ", computing new addresses",
                               ", adjusting pointers",
                               ", moving objects",
                               ", cleaning up"};
  return fmt::format("a {}{}collection{}", name_of(state.kind),
                     state.kind != GcKind::unknown ? " " : "",
                     kDoings.at(static_cast<std::size_t>(state.phase)));
}

}  // namespace vmcore
