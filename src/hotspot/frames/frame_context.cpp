#include "hotspot/frames/frame_context.hpp"

#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {

ValueLayout::ValueLayout(const Capability& fields)
    : dead(fields.constant("Location::invalid")),
      wide_reference(fields.constant("Location::oop")),
      narrow_reference(fields.constant("Location::narrowoop")),
      int64(fields.constant("Location::lng")),
      float64(fields.constant("Location::dbl")),
      register_names(fields.static_address("VMRegImpl::regName[0]")),
      monitor_bytes(fields.size_of("BasicObjectLock")),
      monitor_object(fields.member("BasicObjectLock::_obj")) {}

void FrameContext::set(FrameValue& value, JavaKind kind, std::uint64_t stored, bool narrow) const {
  if (value.type.empty()) value.type = name_of(kind);
  if (kind != JavaKind::reference) {
    value.value = Value{kind, takes_two_slots(kind) ? stored : stored & UINT32_MAX};
    return;
  }
  value.compressed = narrow || frame.all_references_narrow;
  if (value.compressed) {
    set_reference(value, references.from_narrow(static_cast<std::uint32_t>(stored)));
    return;
  }
  // Compiled code may decode a narrow null without testing it, which gives the heap's base.
  const bool is_null = stored == walker.vm().references().base();
  set_reference(value, is_null ? Address() : references.from_wide(stored));
}

void FrameContext::set_reference(FrameValue& value, Address object) const {
  value.value = Value{JavaKind::reference, object.value()};
  value.referent = references.type_of(object);
  if (object && value.referent.java_class == nullptr && references.may_be_stale()) {
    value.guessed = true;
  }
}

}  // namespace vmcore::hotspot
