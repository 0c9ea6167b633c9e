#include "hotspot/native_names.hpp"

#include "hotspot/code/code_cache.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "hotspot/vm/thread_records.hpp"
#include "vmcore/model/frame.hpp"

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
      return VmArea{range, PlaceKind::java_class,
                    fmt::format("the VM's record of class {}", each.name)};
    }
  }
  return std::nullopt;
}

std::optional<VmArea> find_vm_area(const Vm& vm, Address address) {
  for (const ThreadRecord& thread : vm.thread_list()) {
    if (thread.stack.contains(address)) {
      return VmArea{thread.stack, PlaceKind::thread_stack,
                    fmt::format("the stack of Java thread {}", thread.tid)};
    }
  }
  const Capability fields = vm.capability("code_heaps");
  for (const StructPtr& heap : code_heaps(vm)) {
    const StructPtr space = heap.embedded(fields.member("CodeHeap::_memory"));
    const AddressRange range{space.pointer(fields.member("VirtualSpace::_low")),
                             space.pointer(fields.member("VirtualSpace::_high"))};
    if (range.contains(address)) return VmArea{range, PlaceKind::code, "the code cache"};
  }
  return find_class_area(vm, address);
}

class HotSpotNames final : public NativeNames {
 public:
  explicit HotSpotNames(const Vm& vm) : vm_(vm) {}

  std::optional<VmArea> area_at(Address address) const override {
    return find_vm_area(vm_, address);
  }

  std::string vm_thread_name(const OsThread& thread) const override {
    return ThreadRecords(vm_).name_of(thread);
  }

  bool reports_error(const Frame& frame) const override {
    constexpr std::array<std::string_view, 5> kPrefixes{"os::abort(", "VMError::", "report_fatal(",
                                                        "report_vm_", "report_java_out_of_memory("};
    return std::ranges::any_of(
        kPrefixes, [&](std::string_view prefix) { return frame.symbol.starts_with(prefix); });
  }

  std::string_view thread_that_runs(const Frame& frame) const override {
    return frame.symbol == "WatcherThread::run()" ? "VM Periodic Task Thread" : "";
  }

 private:
  const Vm& vm_;
};

}  // namespace

std::unique_ptr<NativeNames> open_native_names(const Vm& vm) {
  return std::make_unique<HotSpotNames>(vm);
}

}  // namespace vmcore::hotspot
