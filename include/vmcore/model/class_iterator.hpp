#pragma once

#include <optional>
#include <vector>

#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// Visits every reference that a class holds: its statics, then its constant pool, then the
/// VM's own slots. Null statics and null pool entries are skipped; null slots are not.
class ClassIterator {
 public:
  ClassIterator(const Runtime& runtime, const JavaClass& java_class)
      : runtime_(&runtime), class_(&java_class) {}

  /// The next slot, or nothing at the end. If a state's data is damaged this throws
  /// CorruptData, and the following call goes on with the next state.
  std::optional<Slot> next();

  /// The state of the slot last returned.
  SlotState state() const { return state_; }

 private:
  const Runtime* runtime_;
  const JavaClass* class_;
  SlotState state_ = SlotState::start;
  std::vector<Slot> pending_;
  std::size_t position_ = 0;
};

/// All of a class's slots. A damaged state is recorded in `findings` and costs no other.
std::vector<Slot> readable_slots(const Runtime& runtime, const JavaClass& java_class,
                                 Findings& findings);

}  // namespace vmcore
