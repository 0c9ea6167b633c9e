#include "vmcore/model/class_iterator.hpp"

#include <array>

namespace vmcore {

std::string_view name_of(SlotState state) {
  constexpr std::array kNames{"start", "statics", "constant_pool", "slots", "end"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::optional<Slot> ClassIterator::next() {
  while (state_ != SlotState::end) {
    while (position_ < pending_.size()) {
      Slot& slot = pending_[position_++];
      if (slot.referent || state_ == SlotState::slots) return std::move(slot);
    }
    pending_.clear();
    position_ = 0;
    state_ = static_cast<SlotState>(static_cast<int>(state_) + 1);
    if (state_ != SlotState::end) pending_ = runtime_->class_reader().class_slots(*class_, state_);
  }
  return std::nullopt;
}

std::vector<Slot> readable_slots(const Runtime& runtime, const JavaClass& java_class,
                                 Findings& findings) {
  std::vector<Slot> slots;
  for (ClassIterator iterator(runtime, java_class); iterator.state() != SlotState::end;) {
    findings.attempt(fmt::format("the slots of class {}", java_class.name), [&] {
      while (std::optional<Slot> slot = iterator.next()) slots.push_back(std::move(*slot));
    });
  }
  return slots;
}

}  // namespace vmcore
