#include "native_image/heap/chunk_walker.hpp"
#include "native_image/parts.hpp"
#include "native_image/threads/stack_reader.hpp"
#include "vmcore/model/object_links.hpp"

namespace vmcore::native_image {
namespace {

Strength strength_of_referent(const JavaClass& type) {
  if (type.is_subclass_of("java.lang.ref.SoftReference")) return Strength::soft;
  if (type.is_subclass_of("java.lang.ref.PhantomReference")) return Strength::phantom;
  return type.is_subclass_of("java.lang.ref.Reference") ? Strength::weak : Strength::strong;
}

class ImageLinks final : public ObjectLinks {
 public:
  explicit ImageLinks(const Vm& vm) : vm_(vm) {}

  std::vector<Root> roots(unsigned /*jobs*/, Findings& findings) const override {
    std::vector<Root> found;
    for (const JavaClass& type : vm_.classes())
      findings.attempt("the statics", [&] { add_statics(type, found); });
    findings.attempt("the threads", [&] {
      for (const IsolateThread& thread : vm_.thread_list().threads())
        add_roots_of(thread, found, findings);
    });
    // The code refers to these directly, and nothing says to which.
    ChunkWalker walker(vm_, {});
    for (const Chunk& chunk : vm_.image_heap().chunks()) {
      walker.walk(chunk);
      for (const HeapObject& object : walker.objects())
        found.push_back({.object = object.address, .owner = "image heap"});
    }
    return found;
  }

  LinkMap map_of(const JavaClass& type) const override {
    LinkMap map;
    const LayoutWord layout = vm_.hubs().layout_of(type);
    if (type.is_array) {
      map.first_element = layout.has_reference_elements() ? type.fixed_bytes : 0;
      return map;
    }
    map.fields = vm_.maps().references_of(type);
    map.has_hidden_links = layout.has_elements() && (layout.has_reference_elements() ||
                                                     type.name.ends_with(".StoredContinuation"));
    map.referent_strength = strength_of_referent(type);
    if (map.referent_strength != Strength::strong &&
        vm_.image().first_reference < type.fixed_bytes) {
      map.referent = vm_.image().first_reference;
      std::erase(map.fields, map.referent);
    }
    return map;
  }

  /// The frames of a virtual thread, or the content of a Pod, which are searched word by word.
  std::vector<HiddenLink> hidden_links(const HeapObject& object,
                                       Findings& findings) const override {
    std::vector<HiddenLink> links;
    findings.attempt("the content of an object", [&] {
      const Address first = object.address + vm_.classes()[object.class_id].fixed_bytes;
      for (const StackReference& each :
           guess_references(vm_, {first, object.address + object.bytes}))
        links.push_back({HiddenLink::Kind::stack, each.object, each.slot, "content", true});
    });
    return links;
  }

  void decode(std::span<const Address> addresses, std::span<HeapObject> objects) const override {
    vm_.headers().decode_many(addresses, objects);
  }

 private:
  /// The image heap holds them anyway, but under no name.
  void add_statics(const JavaClass& type, std::vector<Root>& roots) const {
    for (const Slot& slot : vm_.class_slots(type, SlotState::statics)) {
      roots.push_back({RootKind::vm, slot.referent, slot.address,
                       fmt::format("static {}.{}", type.name, slot.name)});
    }
  }

  void add_roots_of(const IsolateThread& record, std::vector<Root>& roots,
                    Findings& findings) const {
    std::vector<StackReference> references;
    const JavaThread thread = StackReader(vm_, {}).read(record, findings, &references);
    findings.attempt("a thread's own references", [&] {
      for (const std::uint32_t offset : vm_.thread_list().reference_offsets()) {
        const Address slot = record.address + offset;
        if (const Address object = vm_.reference(slot))
          roots.push_back({RootKind::thread, object, slot, thread.name, thread.object});
      }
    });
    for (const StackReference& each : references) {
      Root& root = roots.emplace_back(
          Root{RootKind::frame, each.object, each.slot, thread.name, thread.object, each.frame});
      root.conservative = each.is_guessed;
      if (!each.frame) continue;
      const Method& method = thread.frames[*each.frame].method();
      root.method = method.class_name + '.' + method.name;
    }
  }

  const Vm& vm_;
};

}  // namespace

std::unique_ptr<ObjectLinks> open_links(const Vm& vm) {
  return std::make_unique<ImageLinks>(vm);
}

}  // namespace vmcore::native_image
