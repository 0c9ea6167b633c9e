#include "native_image/heap/headers.hpp"

#include <bit>

#include "base/prefetch.hpp"
#include "vmcore/memory/memory_window.hpp"

namespace vmcore::native_image {

Headers::Headers(const Vm& vm) : vm_(vm) {
  const Image& image = vm.image();
  const ClassTable& classes = vm.classes();
  view_.lowest = classes[0].address - image.base;
  // No two hubs share a place.
  view_.shift = std::bit_width(image.layout_of(image.class_hub).fixed_bytes()) - 1;
  rules_.resize(((classes[classes.size() - 1].address - classes[0].address) >> view_.shift) + 1);
  for (const JavaClass& type : classes) {
    const LayoutWord layout = vm.hubs().layout_of(type);
    if (!layout.has_objects()) continue;
    rules_[(type.address - classes[0].address) >> view_.shift] = {
        static_cast<std::uint32_t>(type.address - image.base), layout.fixed_bytes(),
        static_cast<std::uint16_t>(layout.element_bytes()),
        type.name.starts_with("com.oracle.svm.core.heap.Filler"), type.id};
  }
  view_.rules = rules_;
}

std::optional<ObjectHeader> Headers::at(Address object) const {
  const auto header = vm_.memory().try_read<std::array<std::uint8_t, kArrayHeaderBytes>>(object);
  const Rule* rule =
      header && object.value() % kWord == 0 ? view_.rule_of(header->data()) : nullptr;
  if (rule == nullptr) return std::nullopt;
  const JavaClass& type = vm_.classes()[rule->class_id];
  const auto length = load<std::int32_t>(header->data() + kLengthOffset);
  if (rule->element_bytes != 0 && length < 0) return std::nullopt;
  return ObjectHeader{&type, rule->bytes_of(header->data()),
                      type.is_array ? static_cast<std::uint32_t>(length) : 0};
}

Address Headers::copy_of(Address original) const {
  const std::uint64_t header = vm_.image().word(original);
  const Address copy = vm_.image().decode(header & ~kHeaderFlags);
  return original && (header & kHeaderFlags) == kForwardedFlag && at(copy) ? copy : Address();
}

void Headers::decode_many(std::span<const Address> addresses, std::span<HeapObject> objects) const {
  MemoryWindow memory(vm_.memory());
  for (const Address address : addresses) load_early(memory.find(address, kWord));
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    objects[i] = {addresses[i]};
    if (const std::uint8_t* header = memory.find(addresses[i], kArrayHeaderBytes)) {
      if (const Rule* rule = view_.rule_of(header))
        objects[i] = {addresses[i], rule->bytes_of(header), rule->class_id};
    } else if (const std::optional<ObjectHeader> split = at(addresses[i])) {
      objects[i] = {addresses[i], split->bytes, split->java_class->id};
    }
  }
}

}  // namespace vmcore::native_image
