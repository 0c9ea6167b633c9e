#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// The references that a class holds, by the rules of DDR's GCClassIterator.
class ClassSlots {
 public:
  explicit ClassSlots(const Vm& vm) : vm_(vm), fields_(vm.capability("slots")) {}

  std::vector<Slot> of(const JavaClass& java_class, SlotState state) const;

 private:
  std::vector<Slot> statics(const JavaClass& java_class) const;
  std::vector<Slot> constant_pool(const JavaClass& java_class) const;
  std::uint64_t count_in(const StructPtr& rom, std::string_view key) const;
  Slot slot_at(SlotState state, std::string name, Address address) const;

  const Vm& vm_;
  Capability fields_;
};

}  // namespace vmcore::openj9
