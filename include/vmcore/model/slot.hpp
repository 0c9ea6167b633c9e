#pragma once

#include <string>
#include <string_view>

#include "vmcore/base/address.hpp"

namespace vmcore {

enum class SlotState { start, statics, constant_pool, slots, end };

std::string_view name_of(SlotState state);

/// One place where a class holds a reference.
struct Slot {
  SlotState state = SlotState::start;
  std::string name;
  Address address;   ///< where the reference is stored
  Address referent;  ///< the object that it refers to, or null
};

}  // namespace vmcore
