#include "hotspot/frames/stack_references.hpp"

#include "hotspot/frames/frame_layout.hpp"
#include "hotspot/objects/object_decoder.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {

StackReferences::StackReferences(const Vm& vm)
    : vm_(&vm),
      is_colored_(vm.moving() == Moving::by_colored_pointers),
      may_be_stale_(vm.moving() != Moving::only_in_pauses || vm.is_in_gc_pause()),
      is_generational_(is_generational_zgc(vm)) {}

StackReferences StackReferences::of_thread(const StructPtr& thread) const {
  StackReferences references = *this;
  if (is_generational_)
    references.colors_ = StackColors::of_thread(*vm_, vm_->capability("stack_colors"), thread);
  return references.of_frame_at(Address());
}

StackReferences StackReferences::of_frame(const PhysicalFrame& frame) const {
  StackReferences references = *this;
  if (is_generational_ && frame.chunk)
    references.colors_ = StackColors::of_chunk(*vm_, frame.chunk->whole.end);
  references.place_in_heap_ = frame.chunk ? frame.sp : Address();
  return references.of_frame_at(frame.sp);
}

StackReferences StackReferences::of_frame_at(Address sp) const {
  StackReferences references = *this;
  references.color_ = colors_.at(sp);
  return references;
}

bool StackReferences::may_refer(std::uint64_t stored) const {
  return stored % kWord == 0 &&
         (vm_->is_in_heap(Address(stored)) || vm_->references().is_colored_pointer(stored));
}

Address StackReferences::from_wide(std::uint64_t stored) const {
  if (color_ != 0 && vm_->is_in_heap(Address(stored))) {
    return vm_->references().from_wide(stored << frame_layout_of(*vm_).z_pointers.shift(color_) |
                                       color_);
  }
  return is_colored_ ? from_code(stored) : vm_->references().from_wide(stored, place_in_heap_);
}

Address StackReferences::from_code(std::uint64_t stored) const {
  if (is_colored_ && vm_->is_in_heap(Address(stored))) return Address(stored);
  return vm_->references().from_wide(stored);
}

Address StackReferences::from_narrow(std::uint32_t stored) const {
  return vm_->references().from_narrow(stored, place_in_heap_);
}

ObjectType StackReferences::type_of(Address object) const {
  const ObjectDecoder& objects = vm_->objects();
  if (!vm_->is_in_heap(object) || object.value() % objects.format().alignment != 0) return {};
  const DecodedObject decoded = objects.decode(object);
  if (!decoded) return {};
  const bool is_mirror = decoded.java_class->name == "java.lang.Class";
  return {decoded.java_class, is_mirror ? vm_->class_of_mirror(object) : nullptr};
}

}  // namespace vmcore::hotspot
