#include "native_image/image/hubs.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::native_image {
namespace {

JavaClass class_of_hub(const Image& image, Address hub, std::string name, LayoutWord layout) {
  JavaClass type{
      .address = hub, .name = std::move(name), .mirror = hub, .statics_base = image.base};
  type.hidden = type.name.find('/') != std::string::npos;
  type.may_lack_field_names = true;
  type.fixed_bytes = layout.has_objects() ? layout.fixed_bytes() : 0;
  type.is_array = layout.is_array();
  if (!type.is_array) return type;
  type.element_bytes = layout.element_bytes();
  if (layout.has_reference_elements()) return type;
  // An array of the VM's word types has the name of one of references.
  constexpr std::array kBySize{JavaKind::int8, JavaKind::int16, JavaKind::int32, JavaKind::int64};
  type.element_kind = kBySize.at(std::countr_zero(type.element_bytes));
  Findings().attempt("its name", [&] {
    const JavaKind named = kind_of_descriptor(std::string_view(type.name).substr(1));
    if (named != JavaKind::reference && size_of(named) == type.element_bytes)
      type.element_kind = named;
  });
  return type;
}

}  // namespace

Hubs::Hubs(const Image& image, const ImageHeap& heap, Findings& findings)
    : image_(image), heap_(heap) {
  checked_count(std::ssize(heap.hubs()), Limits::kClasses, image.base, "the number of classes");
  std::vector<JavaClass*> all;
  for (const Address hub : heap.hubs()) {
    const LayoutWord layout = image.layout_of(hub);
    if (layout.is_primitive()) continue;
    std::string name = image.text_of(image.reference(hub + image.name_offset));
    if (name.empty() || !(layout.has_objects() || layout.is_abstract() || layout.is_interface())) {
      findings.add(
          {FindingKind::corrupt_data, Severity::corrupt, hub,
           fmt::format("the class at {} has no valid {}", hub, name.empty() ? "name" : "layout")});
      if (!layout.has_objects()) continue;
      name = fmt::format("(unnamed class at {})", hub);
    }
    all.push_back(&classes_.add(class_of_hub(image, hub, std::move(name), layout)));
    layouts_.push_back(layout);
  }
  classes_.add_loader(Address());
  link_superclasses(all, findings);
  source_file_ = find_path("java.lang.String",
                           [&](Address file) { return image.text_of(file) == "String.java"; });
  interfaces_ = find_path("java.lang.String", [&](Address encoding) {
    const std::vector<const JavaClass*> listed = classes_in(encoding);
    return std::ranges::count(listed, "java.lang.CharSequence", &JavaClass::name) != 0;
  });
}

void Hubs::link_superclasses(std::span<JavaClass* const> all, Findings& findings) {
  const JavaClass* number = classes_.boot_class("java.lang.Number");
  const Path path = find_path("java.lang.Integer", [&](Address super) {
    return number != nullptr && super == number->address;
  });
  if (path.in_hub == 0) throw CorruptData(image_.class_hub, "no class leads to its superclass");
  std::vector<std::vector<JavaClass*>> subclasses(all.size());
  std::vector<JavaClass*> ordered;
  for (JavaClass* each : all) {
    const JavaClass* super = classes_.at(follow(*each, path));
    (super != nullptr ? subclasses[super->id] : ordered).push_back(each);
  }
  // Linking from the top leaves out a circle, and whatever is too deep.
  std::vector<std::uint32_t> depths(all.size());
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    const JavaClass* super = ordered[i];
    if (depths[super->id] == Limits::kClassDepth) continue;
    for (JavaClass* each : subclasses[super->id]) {
      each->super = super;
      depths[each->id] = depths[super->id] + 1;
      ordered.push_back(each);
    }
  }
  for (JavaClass* each : all) {
    if (each->super != nullptr || !follow(*each, path)) continue;
    findings.add({FindingKind::bad_superclass, Severity::corrupt, each->address,
                  fmt::format("class {} has no valid superclass", each->name)});
    if (classes_.at(follow(*each, path)) != nullptr) ordered.push_back(each);
  }
  // An abstract class has no size of its own. Its fields fit in that of each subclass.
  for (const JavaClass* each : ordered | std::views::reverse) {
    const JavaClass* super = each->super;
    if (super == nullptr || each->fixed_bytes == 0 || !layout_of(*super).is_abstract()) continue;
    std::uint32_t& bytes = all[super->id]->fixed_bytes;
    bytes = bytes != 0 ? std::min(bytes, each->fixed_bytes) : each->fixed_bytes;
  }
  for (JavaClass* each : ordered) {
    if (each->fixed_bytes == 0 && each->super != nullptr && layout_of(*each).is_abstract())
      each->fixed_bytes = each->super->fixed_bytes;
  }
  from_the_top_.assign(ordered.begin(), ordered.end());
}

Hubs::Path Hubs::find_path(std::string_view class_name,
                           const std::function<bool(Address)>& is_wanted) const {
  const JavaClass* type = classes_.boot_class(class_name);
  const std::uint32_t end = type != nullptr ? image_.layout_of(image_.class_hub).fixed_bytes() : 0;
  for (std::uint32_t in_hub = kWord; in_hub < end; in_hub += kWord) {
    const Address held = image_.reference(type->address + in_hub);
    if (is_wanted(held)) return {in_hub};
    if (!image_.class_name_of(held).ends_with(".DynamicHubCompanion")) continue;
    const std::uint64_t bytes = std::min(image_.size_of(held), Limits::kStructBytes);
    for (std::uint32_t offset = kWord; offset < bytes; offset += kWord) {
      if (is_wanted(image_.reference(held + offset))) return {in_hub, offset};
    }
  }
  return {};
}

Address Hubs::follow(const JavaClass& type, Path path) const {
  const Address held = path.in_hub != 0 ? image_.reference(type.address + path.in_hub) : Address();
  return held && path.in_companion != 0 ? image_.reference(held + path.in_companion) : held;
}

std::vector<const JavaClass*> Hubs::classes_in(Address hub_or_array) const {
  if (const JavaClass* only = classes_.at(hub_or_array)) return {only};
  const Address hub = image_.hub_of(hub_or_array);
  std::vector<const JavaClass*> found;
  if (!hub || !image_.layout_of(hub).has_reference_elements()) return found;
  const std::uint64_t bytes = std::min(image_.size_of(hub_or_array), kWord * UINT16_MAX);
  for (std::uint64_t offset = kArrayHeaderBytes; offset < bytes; offset += kWord) {
    if (const JavaClass* each = classes_.at(image_.reference(hub_or_array + offset)))
      found.push_back(each);
  }
  return found;
}

std::vector<Address> Hubs::instances_of(std::string_view end_of_name) const {
  std::vector<Address> found;
  for (const JavaClass& each : classes_) {
    if (each.name.ends_with(end_of_name))
      std::ranges::copy(heap_.instances_of(each.address), std::back_inserter(found));
  }
  return found;
}

std::string Hubs::source_file_of(const JavaClass& type) const {
  return image_.text_of(follow(type, source_file_));
}

std::vector<const JavaClass*> Hubs::interfaces_of(const JavaClass& type) const {
  if (interfaces_.in_hub == 0)
    throw MissingMemory(type.address, "this image does not say which interfaces a class has");
  std::vector<const JavaClass*> found;
  std::unordered_set<const JavaClass*> seen;
  const auto add_those_of = [&](const JavaClass& owner) {
    for (const JavaClass* each : classes_in(follow(owner, interfaces_))) {
      if (seen.insert(each).second) found.push_back(each);
    }
  };
  for (const JavaClass* owner = &type; owner != nullptr; owner = owner->super) add_those_of(*owner);
  for (std::size_t done = 0; done != found.size();) add_those_of(*found[done++]);
  return found;
}

const JavaClass* Hubs::element_class(const JavaClass& array) const {
  if (!array.is_array || array.element_kind != JavaKind::reference) return nullptr;
  std::string_view name = std::string_view(array.name).substr(1);
  if (name.starts_with('L')) name = name.substr(1, name.size() - 2);
  const JavaClass* element = classes_.boot_class(name);
  return element != nullptr ? element : classes_.boot_class("java.lang.Object");
}

}  // namespace vmcore::native_image
