#include "hotspot/stack/stack_references.hpp"

#include <bit>

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/object_decoder.hpp"
#include "hotspot/gc/references.hpp"
#include "hotspot/vm/flags.hpp"

namespace vmcore::hotspot {

StackReferences::StackReferences(const Vm& vm)
    : vm_(&vm),
      is_colored_(find_collector(vm).moving == Moving::by_colored_pointers),
      may_be_stale_(find_collector(vm).moving != Moving::only_in_pauses ||
                    vm.pause() != Pause::none) {
  if (is_colored_ && vm.vm_flags().integer("ZGenerational").value_or(1) != 0) {
    thread_color_ = vm.capability("stack_references").optional_member("Thread::_z_load_good_mask");
  }
}

StackReferences StackReferences::of_thread(const StructPtr& thread) const {
  constexpr std::uint64_t kColorBits = 0xf000;
  StackReferences references = *this;
  if (thread_color_) {
    const std::uint64_t mask = thread.pointer(*thread_color_).value();
    if (std::has_single_bit(mask) && (mask & kColorBits) != 0) references.color_ = mask;
  }
  return references;
}

StackReferences StackReferences::of_frame(const PhysicalFrame& frame) const {
  StackReferences references = *this;
  // A chunk's references have no color until it is first marked. It keeps the one they would have.
  if (thread_color_ && frame.chunk) {
    const std::uint64_t color = vm_->memory().read<std::uint64_t>(frame.chunk->whole.end) & 0xf000;
    references.color_ = std::has_single_bit(color) ? color : 0;
  }
  return references;
}

bool StackReferences::may_refer(std::uint64_t stored) const {
  return stored % kWord == 0 &&
         (vm_->is_in_heap(Address(stored)) || vm_->references().is_colored_pointer(stored));
}

Address StackReferences::from_wide(std::uint64_t stored) const {
  // Generational ZGC keeps stacks uncolored, and mends a sleeping thread's only in its next cycle.
  // Until then they have the color that the thread last saw.
  if (color_ != 0 && vm_->is_in_heap(Address(stored))) {
    return vm_->references().from_wide(stored << std::bit_width(color_) | color_);
  }
  return from_code(stored);
}

Address StackReferences::from_code(std::uint64_t stored) const {
  if (is_colored_ && vm_->is_in_heap(Address(stored))) return Address(stored);
  return vm_->references().from_wide(stored);
}

Address StackReferences::from_narrow(std::uint32_t stored) const {
  return vm_->references().from_narrow(stored);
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
