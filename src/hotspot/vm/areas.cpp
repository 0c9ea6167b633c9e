#include "hotspot/vm/areas.hpp"

#include "hotspot/vm/thread_list.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

std::optional<VmArea> find_class_area(const Vm& vm, Address address) {
  const Capability fields = vm.capability("classes");
  const std::uint64_t instance_size = fields.size_of("InstanceKlass");
  const std::uint64_t array_size = fields.size_of("ArrayKlass");
  for (const JavaClass& each : vm.classes()) {
    const AddressRange range{each.address,
                             each.address + (each.is_array ? array_size : instance_size)};
    if (range.contains(address)) {
      return VmArea{range, "class", fmt::format("the VM's record of class {}", each.name)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<StructPtr> code_heaps(const Vm& vm) {
  constexpr std::uint64_t kMostHeaps = 16;
  const Capability fields = vm.capability("code_heaps");
  if (!fields.has("CodeCache::_heaps")) return {fields.static_pointer("CodeCache::_heap")};
  const StructPtr list = fields.static_pointer("CodeCache::_heaps");
  const std::uint64_t count = checked_count(list.integer(fields.member("GrowableArrayBase::_len")),
                                            kMostHeaps, list.address(), "the number of code heaps");
  std::vector<StructPtr> heaps;
  heaps.reserve(count);
  for (std::uint64_t i = 0; i < count; ++i) {
    heaps.push_back(list.follow(fields.member("GrowableArray<int>::_data")).follow_element(i));
  }
  return heaps;
}

std::optional<VmArea> find_vm_area(const Vm& vm, Address address) {
  for (const ThreadRecord& thread : vm.thread_list()) {
    if (thread.stack.contains(address)) {
      return VmArea{thread.stack, "thread_stack",
                    fmt::format("the stack of Java thread {}", thread.tid)};
    }
  }
  const Capability fields = vm.capability("code_heaps");
  for (const StructPtr& heap : code_heaps(vm)) {
    const StructPtr space = heap.embedded(fields.member("CodeHeap::_memory"));
    const AddressRange range{space.pointer(fields.member("VirtualSpace::_low")),
                             space.pointer(fields.member("VirtualSpace::_high"))};
    if (range.contains(address)) return VmArea{range, "code", "the code cache"};
  }
  return find_class_area(vm, address);
}

}  // namespace vmcore::hotspot
