#include <algorithm>

#include "analysis/verify/evidence.hpp"
#include "vmcore/base/parallel.hpp"
#include "vmcore/model/class_iterator.hpp"
#include "vmcore/model/parts/integrity.hpp"

namespace vmcore {
namespace {

TypeId expected_in(const Slot& slot, const JavaClass& owner, Evidence& evidence) {
  if (slot.state == SlotState::statics) {
    for (const JavaField& field : evidence.runtime.class_reader().declared_fields(owner)) {
      if (field.is_static && owner.statics_base + field.offset == slot.address)
        return evidence.types.expected_by(owner, field);
    }
  }
  const auto is = [&](SlotState state, std::string_view name) {
    return slot.state == state && slot.name.ends_with(name);
  };
  if (is(SlotState::constant_pool, " string"))
    return evidence.types.id_of(owner.hidden ? "java.lang.Object" : "java.lang.String");
  if (is(SlotState::slots, "mirror")) return evidence.types.id_of("java.lang.Class");
  if (is(SlotState::slots, "loader")) return evidence.types.id_of("java.lang.ClassLoader");
  return TypeRules::kAnyObject;
}

void check_class(const JavaClass& each, Evidence& evidence, Findings& findings) {
  const Runtime& runtime = evidence.runtime;
  runtime.integrity().check_class(each, findings);
  for (const Slot& slot : readable_slots(runtime, each, findings)) {
    if (!slot.referent) continue;
    // A class whose mirror is wrong has one defect, not one for each static.
    const bool in_mirror =
        slot.state != SlotState::constant_pool && runtime.gc().is_in_heap(slot.address);
    if (in_mirror && evidence.heap != nullptr &&
        (!evidence.starts.contains(each.mirror) ||
         runtime.class_reader().class_of_mirror(each.mirror) != &each)) {
      continue;
    }
    const Address holder = in_mirror ? each.mirror
                                     : (runtime.gc().is_in_heap(slot.address)
                                            ? evidence.starts.previous(slot.address, Address())
                                            : Address());
    const std::string_view noun = slot.state == SlotState::statics
                                      ? "static"
                                      : (slot.state == SlotState::slots ? "slot" : "constant");
    evidence.judge({"classes", holder, slot.address, slot.referent,
                    expected_in(slot, each, evidence),
                    fmt::format("{} {} of class {}", noun, slot.name, each.name)});
  }
}

}  // namespace

std::uint64_t check_classes(Evidence& evidence) {
  const ClassTable& classes = evidence.runtime.classes();
  Findings findings;
  parallel_for(classes.size(), evidence.jobs, [&](std::size_t id, unsigned /*worker*/) {
    const JavaClass& each = classes[static_cast<ClassId>(id)];
    if (each.loaded) findings.attempt("a class", [&] { check_class(each, evidence, findings); });
  });
  evidence.add("classes", findings);
  return std::ranges::count_if(classes, &JavaClass::loaded);
}

}  // namespace vmcore
