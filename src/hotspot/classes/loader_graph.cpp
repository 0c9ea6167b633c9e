#include "hotspot/classes/loader_graph.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "hotspot/objects/object_decoder.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

using LinkKind = HiddenLink::Kind;

constexpr std::array<std::string_view, 4> kPermanentLoaders{
    "jdk.internal.loader.ClassLoaders$AppClassLoader",
    "jdk.internal.loader.ClassLoaders$PlatformClassLoader", "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader"};

}  // namespace

LoaderGraph::LoaderGraph(const Vm& vm)
    : vm_(vm),
      fields_(vm.capability("loader_data")),
      slots_(vm),
      loader_(fields_, "ClassLoaderData::_class_loader"),
      static_count_offset_(
          fields_.static_integer("java_lang_Class::_static_oop_field_count_offset")),
      of_class_(vm.classes().size()) {
  if (const JavaClass* mirrors = vm.classes().boot_class("java.lang.Class"))
    first_static_ = mirrors->fixed_bytes;

  std::unordered_map<Address, LoaderData*> by_address;
  const auto data_at = [&](const StructPtr& data) -> LoaderData& {
    const auto known = by_address.find(data.address());
    if (known != by_address.end()) return *known->second;
    return *by_address.emplace(data.address(), &add_data(data)).first->second;
  };
  // Reading the classes has reported any damage in these lists.
  Findings reported;
  reported.attempt("the list of class loaders", [&] {
    ChainGuard guard("the list", Limits::kClasses);
    const Member next = fields_.member("ClassLoaderData::_next");
    for (StructPtr data = fields_.static_pointer("ClassLoaderDataGraph::_head");
         guard.visit(data.address()); data = data.follow(next)) {
      data_at(data);
    }
  });
  const Member owner = fields_.member("Klass::_class_loader_data");
  for (const JavaClass& each : vm.classes()) {
    if (!each.mirror) continue;
    vm.findings().attempt("the loader of a class", [&] {
      LoaderData& data = data_at(vm.at(each.address).follow(owner));
      data.classes.push_back(&each);
      of_class_[each.id] = &data;
    });
  }
}

LoaderData& LoaderGraph::add_data(const StructPtr& data) {
  LoaderData read{data.address(), loader_.read(vm_, data),
                  data.integer(fields_.member("ClassLoaderData::_has_class_mirror_holder")) != 0};
  const JavaClass* type = read.loader ? vm_.objects().decode(read.loader).java_class : nullptr;
  read.is_permanent =
      !read.is_of_hidden_class &&
      (!read.loader || (type != nullptr && std::ranges::find(kPermanentLoaders, type->name) !=
                                               kPermanentLoaders.end()));
  LoaderData& added = data_.emplace_back(std::move(read));
  if (!added.is_of_hidden_class) of_loader_.emplace(added.loader, &added);
  return added;
}

void LoaderGraph::add_roots(std::vector<Root>& roots, Findings& findings) const {
  for (const LoaderData& data : data_) {
    if (!data.is_permanent) continue;
    for (const JavaClass* each : data.classes)
      roots.push_back({RootKind::system_class, each->mirror, Address(), each->name});
    const JavaClass* type = data.loader ? vm_.objects().decode(data.loader).java_class : nullptr;
    const std::string owner = type != nullptr ? type->name : "boot loader";
    if (data.loader) roots.push_back({RootKind::vm, data.loader, Address(), owner});
    std::vector<HiddenLink> handles;
    findings.attempt(fmt::format("the handles of the loader data at {}", data.address),
                     [&] { add_handles(data, handles); });
    for (const HiddenLink& each : handles)
      roots.push_back({RootKind::vm, each.target, each.slot, owner});
  }
}

void LoaderGraph::add_mirror_links(const HeapObject& mirror, std::vector<HiddenLink>& links) const {
  const JavaClass* java_class = vm_.class_of_mirror(mirror.address);
  add_statics(mirror, java_class, links);
  if (java_class == nullptr || java_class->mirror != mirror.address) return;
  if (const Address slot = slots_.resolved_references_slot(*java_class)) {
    if (const Address resolved = vm_.references().in_root_slot(slot))
      links.push_back({LinkKind::constant_pool, resolved, slot, "resolved_references"});
  }
  const LoaderData* data = of_class_[java_class->id];
  if (data == nullptr || data->is_permanent) return;
  if (data->loader) links.push_back({LinkKind::loader, data->loader, Address(), "loader"});
  if (!data->is_of_hidden_class) return;
  add_mirrors(*data, mirror.address, links);
  add_handles(*data, links);
}

void LoaderGraph::add_loader_links(Address loader, std::vector<HiddenLink>& links) const {
  const auto found = of_loader_.find(loader);
  if (found == of_loader_.end() || found->second->is_permanent) return;
  add_mirrors(*found->second, Address(), links);
  add_handles(*found->second, links);
}

/// The mirror's own count serves also where its class was archived and never loaded.
void LoaderGraph::add_statics(const HeapObject& mirror, const JavaClass* java_class,
                              std::vector<HiddenLink>& links) const {
  const unsigned width = vm_.references().width();
  const std::uint64_t count =
      checked_count(vm_.memory().read<std::int32_t>(mirror.address + static_count_offset_),
                    (mirror.bytes - std::min(first_static_, mirror.bytes)) / width, mirror.address,
                    "the number of static references");
  const std::size_t first = links.size();
  for (std::uint64_t i = 0; i < count; ++i) {
    const Address slot = mirror.address + first_static_ + i * width;
    if (const Address target = vm_.references().in_heap_slot(slot))
      links.push_back({LinkKind::static_field, target, slot});
  }
  if (java_class == nullptr || links.size() == first) return;
  const std::span added = std::span(links).subspan(first);
  for (const JavaField& field : vm_.declared_fields(*java_class)) {
    if (!field.is_static || field.kind != JavaKind::reference) continue;
    const Address slot = mirror.address + field.offset;
    const auto link = std::ranges::lower_bound(added, slot, {}, &HiddenLink::slot);
    if (link != added.end() && link->slot == slot) link->name = field.name;
  }
}

void LoaderGraph::add_mirrors(const LoaderData& data, Address except,
                              std::vector<HiddenLink>& links) const {
  for (const JavaClass* each : data.classes) {
    if (each->mirror != except)
      links.push_back({LinkKind::loader, each->mirror, Address(), "defined_class"});
  }
}

void LoaderGraph::add_handles(const LoaderData& data, std::vector<HiddenLink>& links) const {
  constexpr std::uint64_t kSlotsInChunk = 32;
  const References& references = vm_.references();
  std::unordered_set<Address> held{Address(), data.loader};
  for (const JavaClass* each : data.classes) {
    held.insert(each->mirror);
    if (const Address slot = slots_.resolved_references_slot(*each))
      held.insert(references.in_root_slot(slot));
  }
  const auto add = [&](Address slot) {
    const Address target = references.in_root_slot(slot);
    if (held.insert(target).second) links.push_back({LinkKind::loader, target, slot, "handle"});
  };

  const StructPtr owner = vm_.at(data.address);
  if (const auto dependencies = fields_.optional_member("ClassLoaderData::_dependencies"))
    add(owner.address_of(*dependencies));
  const Member size = fields_.member("ChunkedHandleList::Chunk::_size");
  const Member next = fields_.member("ChunkedHandleList::Chunk::_next");
  ChainGuard guard("a loader's list of handles", Limits::kHandleBlocks);
  for (StructPtr chunk = owner.follow(fields_.member("ClassLoaderData::_handles"));
       guard.visit(chunk.address()); chunk = chunk.follow(next)) {
    const std::uint64_t used =
        checked_count(chunk.integer(size), kSlotsInChunk, chunk.address(), "the number of handles");
    for (std::uint64_t i = 0; i < used; ++i) add(chunk.address() + i * kWord);
  }
}

}  // namespace vmcore::hotspot
