#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// The references that a class holds, by the rules of DDR's GCClassIterator.
class ClassSlots {
 public:
  explicit ClassSlots(const Vm& vm) : vm_(vm), fields_(vm.capability("slots")) {}

  std::vector<Slot> of(const JavaClass& java_class, SlotState state) const;
  /// The classes that its constant pool has resolved.
  std::vector<const JavaClass*> resolved_classes(const JavaClass& java_class) const;

 private:
  std::vector<Slot> statics(const JavaClass& java_class) const;
  std::vector<Slot> constant_pool(const JavaClass& java_class) const;
  std::vector<Slot> other_slots(const JavaClass& java_class) const;
  void for_each_pool_entry(const JavaClass& java_class,
                           const std::function<void(std::uint64_t index, std::int64_t type,
                                                    Address entry)>& visit) const;
  std::uint64_t count_in(const StructPtr& rom, std::string_view key) const;
  Slot slot_at(SlotState state, std::string name, Address address) const;

  const Vm& vm_;
  Capability fields_;
};

}  // namespace vmcore::openj9
