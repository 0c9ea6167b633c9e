#include "hotspot/vm_areas.hpp"

#include <algorithm>

#include "hotspot/classes/metadata.hpp"
#include "hotspot/code/code_cache.hpp"
#include "hotspot/code/methods.hpp"
#include "hotspot/vm/release_formats.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "hotspot/vm/thread_records.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {
namespace {

std::optional<VmArea> find_thread_area(const Vm& vm, Address address) {
  const std::uint64_t bytes = vm.capability("vm_records").size_of("JavaThread");
  for (const ThreadRecord& record : vm.thread_list()) {
    const Address thread = record.thread.address();
    if (record.stack.contains(address))
      return VmArea{record.stack, PlaceKind::thread_stack, "the stack", thread};
    if (address - thread < bytes)
      return VmArea{{thread, thread + bytes}, PlaceKind::thread, "the JavaThread", thread};
  }
  const ThreadRecords records(vm);
  const OsThread* owner = records.os_thread_of(address);
  if (owner == nullptr || std::ranges::count(records.records_of(*owner), address) == 0)
    return std::nullopt;
  const std::string name = records.name_of(*owner);
  return VmArea{{address, address + kWord},
                PlaceKind::thread,
                name.empty() ? fmt::format("the Thread of the VM's thread {}", owner->tid)
                             : fmt::format("the Thread of thread \"{}\"", name)};
}

std::optional<VmArea> find_code_heap(const Vm& vm, Address address) {
  const Capability fields = vm.capability("code_heaps");
  for (const StructPtr& heap : code_heaps(vm)) {
    const StructPtr space = heap.embedded(fields.member("CodeHeap::_memory"));
    const AddressRange range{space.pointer(fields.member("VirtualSpace::_low")),
                             space.pointer(fields.member("VirtualSpace::_high"))};
    if (range.contains(address)) return VmArea{range, PlaceKind::code, "the code cache"};
  }
  return std::nullopt;
}

std::optional<VmArea> find_class_area(const Vm& vm, Address address) {
  const Capability fields = vm.capability("classes");
  const std::uint64_t instance_size = fields.size_of("InstanceKlass");
  const std::uint64_t array_size = fields.size_of("ArrayKlass");
  for (const JavaClass& each : vm.classes()) {
    const AddressRange range{each.address,
                             each.address + (each.is_array ? array_size : instance_size)};
    if (range.contains(address))
      return VmArea{range, PlaceKind::java_class, fmt::format("the Klass of class {}", each.name)};
  }
  return std::nullopt;
}

/// The class whose ConstantPool is at `pool`, if there is one.
const JavaClass* holder_of_pool(const Vm& vm, const Capability& fields, Address pool) {
  const auto holder =
      vm.memory().try_read<Address>(pool + fields.member("ConstantPool::_pool_holder").offset);
  return holder ? vm.classes().at(*holder) : nullptr;
}

std::optional<VmArea> find_method(const Vm& vm, Address address) {
  const Capability fields = vm.capability("methods");
  const auto follow = [&](Address from, std::string_view key) {
    return vm.memory().try_read<Address>(from + fields.member(key).offset).value_or(Address());
  };
  const Address pool = follow(follow(address, "Method::_constMethod"), "ConstMethod::_constants");
  const Address vtable = vm.memory().try_read<Address>(address).value_or(Address());
  // A class archive has its own copies of the vtables. A stack that holds a Method has none.
  const Segment* segment = vm.memory().segment_at(vtable);
  const bool has_vtable =
      segment != nullptr &&
      vm.libjvm().range.contains(vm.memory().try_read<Address>(vtable).value_or(Address()));
  if (!has_vtable || holder_of_pool(vm, fields, pool) == nullptr) return std::nullopt;
  std::optional<VmArea> area;
  Findings().attempt("a method", [&] {
    Methods methods(vm, read_release_formats(vm).stream_bias);
    const Method& method = methods.at(address);
    area = {{address, address + kWord},
            PlaceKind::method,
            fmt::format("the Method {}.{}{}", method.class_name, method.name, method.descriptor)};
  });
  return area;
}

/// Visits the classes whose constant pools can be read, until `visit(pool)` returns true.
template <class Visit>
const JavaClass* find_by_pool(const Vm& vm, const Visit& visit) {
  for (const JavaClass& each : vm.classes()) {
    bool is_found = false;
    if (!each.is_array)
      Findings().attempt("a pool", [&] { is_found = visit(vm.metadata().constant_pool_of(each)); });
    if (is_found) return &each;
  }
  return nullptr;
}

/// Anything can pass for a Symbol, so a constant pool must list it.
std::optional<VmArea> find_symbol(const Vm& vm, Address address) {
  constexpr std::size_t kShownCharacters = 100;
  std::string text;
  Findings().attempt("a symbol", [&] { text = vm.metadata().symbol(address); });
  if (text.empty() || text.find('\0') != std::string::npos) return std::nullopt;
  const auto lists_it = [&](const StructPtr& pool) {
    return vm.metadata().pool_has_entry(pool, address);
  };
  if (find_by_pool(vm, lists_it) == nullptr) return std::nullopt;
  return VmArea{{address, address + kWord},
                PlaceKind::symbol,
                fmt::format("the Symbol \"{}\"", shorten(text, kShownCharacters))};
}

std::optional<VmArea> find_other_metadata(const Vm& vm, Address address) {
  const Segment* segment = vm.memory().segment_at(address);
  bool holds_pools = false;
  const JavaClass* owner = find_by_pool(vm, [&](const StructPtr& pool) {
    holds_pools = holds_pools || segment->range.contains(pool.address());
    return pool.address() == address;
  });
  if (owner != nullptr) {
    return VmArea{{address, address + kWord},
                  PlaceKind::mapped,
                  fmt::format("the ConstantPool of class {}", owner->name)};
  }
  if (!holds_pools || vm.process().module_at(address) != nullptr) return std::nullopt;
  return VmArea{segment->range, PlaceKind::mapped, "a mapping that holds class metadata"};
}

}  // namespace

std::optional<VmArea> find_vm_area(const Vm& vm, Address address) {
  if (vm.memory().segment_at(address) == nullptr) return find_thread_area(vm, address);
  for (const auto find : {find_thread_area, find_code_heap, find_class_area, find_method,
                          find_symbol, find_other_metadata}) {
    if (std::optional<VmArea> area = find(vm, address)) return area;
  }
  return std::nullopt;
}

}  // namespace vmcore::hotspot
