#include "openj9/roots/links.hpp"

#include "model/reference_decoder.hpp"
#include "openj9/heap/collector.hpp"
#include "openj9/roots/global_roots.hpp"
#include "openj9/roots/thread_roots.hpp"
#include "openj9/threads/thread_reader.hpp"
#include "vmcore/model/object.hpp"

namespace vmcore::openj9 {
namespace {

constexpr std::string_view kContinuation = "jdk.internal.vm.Continuation";

}  // namespace

Links::Links(const Vm& vm)
    : vm_(vm),
      fields_(vm.capability("links")),
      classes_(vm),
      mirrors_(vm.classes().boot_class("java.lang.Class")) {}

std::vector<Root> Links::roots(unsigned /*jobs*/, Findings& findings) const {
  std::vector<Root> found;
  classes_.add_roots(found);
  findings.attempt("the threads", [&] { add_thread_roots(vm_, found, findings); });
  findings.attempt("the global references", [&] { add_global_roots(vm_, found, findings); });
  return found;
}

std::vector<std::uint32_t> Links::reference_offsets(const JavaClass& java_class) const {
  const Objects& objects = vm_.objects();
  const std::uint64_t width = objects.format().bytes;
  // A short bitmap is the field itself, above a tag.
  const std::uint64_t description =
      vm_.at(java_class.address).integer(fields_.member("J9Class::instanceDescription"));
  const bool is_short = description % 2 != 0;
  std::vector<std::uint32_t> offsets;
  std::uint64_t bits = description / 2;
  for (std::uint64_t slot = 0, offset = objects.header_bytes();
       offset + width <= java_class.fixed_bytes; ++slot, offset += width, bits /= 2) {
    if (!is_short && slot % 64 == 0)
      bits = vm_.memory().read<std::uint64_t>(Address(description) + slot / 64 * kWord);
    if (bits % 2 != 0) offsets.push_back(offset);
    if (is_short && bits == 0) break;
  }
  return offsets;
}

Strength Links::referent_strength(const JavaClass& java_class) const {
  const std::int64_t kind =
      vm_.at(java_class.address).integer(fields_.member("J9Class::classDepthAndFlags")) &
      fields_.constant("J9JavaAccessFlags::J9AccClassReferenceMask");
  if (kind == 0) return Strength::strong;
  if (kind == fields_.constant("J9JavaAccessFlags::J9AccClassReferenceSoft")) return Strength::soft;
  return kind == fields_.constant("J9JavaAccessFlags::J9AccClassReferenceWeak") ? Strength::weak
                                                                                : Strength::phantom;
}

LinkMap Links::map_of(const JavaClass& java_class) const {
  LinkMap map;
  if (!classes_.is_permanent(java_class)) map.mirror = java_class.mirror;
  if (java_class.is_array) {
    if (java_class.element_kind == JavaKind::reference)
      map.first_element = element_offset(java_class, 0);
    return map;
  }
  map.fields = reference_offsets(java_class);
  map.has_hidden_links = &java_class == mirrors_ ||
                         java_class.is_subclass_of("java.lang.ClassLoader") ||
                         java_class.is_subclass_of(kContinuation);
  map.referent_strength = referent_strength(java_class);
  const JavaClass* reference = vm_.classes().boot_class("java.lang.ref.Reference");
  if (map.referent_strength == Strength::strong || reference == nullptr) return map;
  const JavaField* referent = find_instance_field(vm_, *reference, "referent");
  if (referent != nullptr && std::erase(map.fields, referent->offset) != 0)
    map.referent = referent->offset;
  return map;
}

std::vector<HiddenLink> Links::hidden_links(const HeapObject& object, Findings& findings) const {
  std::vector<HiddenLink> links;
  const JavaClass& type = vm_.classes()[object.class_id];
  if (&type == mirrors_) {
    classes_.add_mirror_links(object.address, links, findings);
  } else if (!type.is_subclass_of(kContinuation)) {
    classes_.add_loader_links(object.address, links);
  } else {
    // The stack of one that is garbage may be gone. Those of live threads are judged as threads.
    Findings().attempt("a continuation", [&] {
      const StackState state =
          vm_.thread_reader().stack_of_continuation(Object(vm_, object.address));
      if (!state.stack.contains(state.sp)) return;
      for_each_stack_reference(vm_, {state.sp, state.stack.end}, [&](Address slot, Address target) {
        links.push_back({HiddenLink::Kind::stack, target, slot, "stack", true});
      });
    });
  }
  return links;
}

void Links::decode(std::span<const Address> addresses, std::span<HeapObject> objects) const {
  vm_.collector().heap().sizes().decode_many(addresses, objects);
}

}  // namespace vmcore::openj9
