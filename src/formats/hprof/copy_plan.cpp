#include "formats/hprof/copy_plan.hpp"

#include "formats/hprof/records.hpp"
#include "model/reference_decoder.hpp"

namespace vmcore::hprof {
namespace {

CopyPlan plan_copy(const JavaClass& type, const ClassShape& shape) {
  CopyPlan plan{.element_type = type_code(type.element_kind),
                .element_bytes = type.element_bytes,
                .fixed_bytes = type.is_array ? static_cast<std::uint32_t>(element_offset(type, 0))
                                             : type.fixed_bytes,
                .class_id = shape.id};
  if (type.is_array) {
    plan.form = type.element_kind == JavaKind::reference ? CopyPlan::Form::object_array
                                                         : CopyPlan::Form::primitive_array;
    return plan;
  }
  // The class's own fields come first, then those of each superclass.
  for (const ClassShape* owner = &shape; owner != nullptr; owner = owner->super) {
    for (const JavaField* field : owner->fields) {
      const std::uint32_t width = size_of(field->kind);
      if (field->kind == JavaKind::reference) {
        plan.references.push_back({field->offset, plan.value_bytes});
      } else if (field->offset + width < kWord) {
        for (std::uint32_t i = 0; i < width; ++i)
          plan.early_bytes.push_back({field->offset + width - 1 - i, plan.value_bytes + i});
      } else {
        plan.primitives.push_back({field->offset + width - 8, plan.value_bytes});
      }
      plan.value_bytes += width;
    }
  }
  return plan;
}

}  // namespace

std::vector<CopyPlan> plan_copies(const Runtime& runtime, const Contents& contents,
                                  std::span<const ClassShape> shapes) {
  const ClassTable& classes = runtime.classes();
  std::vector<CopyPlan> plans(classes.size());
  for (const JavaClass& each : classes) {
    if (contents.has_instances[each.id]) plans[each.id] = plan_copy(each, shapes[each.id]);
  }
  if (const JavaClass* mirrors = classes.boot_class("java.lang.Class"))
    plans[mirrors->id].form = CopyPlan::Form::mirror;
  return plans;
}

}  // namespace vmcore::hprof
