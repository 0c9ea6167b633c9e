#pragma once

#include <string>
#include <vector>

#include "hotspot/objects/references.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Lists the references behind each state of ClassIterator.
class ClassSlots {
 public:
  explicit ClassSlots(const Vm& vm);

  std::vector<Slot> of(const JavaClass& java_class, SlotState state) const;
  /// Where the array of a class's resolved references is stored; null if it has none.
  Address resolved_references_slot(const JavaClass& java_class) const;

 private:
  struct MirrorSlot {
    std::string name;
    std::uint32_t offset;
  };

  std::vector<Slot> statics(const JavaClass& java_class) const;
  std::vector<Slot> constant_pool(const JavaClass& java_class) const;
  std::vector<Slot> vm_slots(const JavaClass& java_class) const;
  /// The pool or its cache, whichever holds the resolved references; null before linking.
  StructPtr resolved_holder(const JavaClass& java_class) const;
  Slot in_heap(SlotState state, std::string name, Address address) const;
  Slot in_root(std::string name, Address address) const;

  const Vm& vm_;
  Capability fields_;
  RootField mirror_;
  RootField loader_;
  RootField resolved_references_;
  Member loader_data_;
  Member reference_map_;
  Member tags_;
  std::optional<Member> cache_;
  std::vector<MirrorSlot> instance_slots_;
  std::vector<MirrorSlot> array_slots_;
};

}  // namespace vmcore::hotspot
