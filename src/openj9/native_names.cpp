#include "openj9/native_names.hpp"

#include "openj9/threads/stack_walker.hpp"
#include "openj9/threads/thread_list.hpp"

namespace vmcore::openj9 {

std::optional<VmArea> OpenJ9Names::class_area_at(const Capability& fields, Address address) const {
  const std::uint64_t method_bytes = fields.size_of("J9Method");
  for (const JavaClass& each : vm_.classes()) {
    if (const AddressRange own{each.address, each.address + fields.size_of("J9Class")};
        own.contains(address))
      return VmArea{own, PlaceKind::java_class, "the J9Class of " + each.name};
    if (each.is_array) continue;
    const StructPtr ram = vm_.at(each.address);
    const Address first = ram.pointer(fields.member("J9Class::ramMethods"));
    const std::uint64_t index = (address - first) / method_bytes;
    if (index > UINT16_MAX ||
        std::cmp_greater_equal(index, ram.follow(fields.member("J9Class::romClass"))
                                          .integer(fields.member("J9ROMClass::romMethodCount"))))
      continue;
    const Address method = first + index * method_bytes;
    return VmArea{{method, method + method_bytes},
                  PlaceKind::method,
                  fmt::format("the J9Method of {}.{}", each.name, Methods(vm_).at(method)->name)};
  }
  return std::nullopt;
}

std::optional<VmArea> OpenJ9Names::area_at(Address address) const {
  const Capability fields = vm_.capability("areas");
  const Capability stacks = vm_.capability("stacks");
  for (const ThreadRecord& record : vm_.thread_list()) {
    const Address thread = record.thread.address();
    if (const AddressRange own{thread, thread + fields.size_of("J9VMThread")};
        own.contains(address))
      return VmArea{own, PlaceKind::thread, "the J9VMThread", thread};
    const AddressRange stack = read_stack_state(stacks, record.thread, "J9VMThread").stack;
    if (stack.contains(address))
      return VmArea{stack, PlaceKind::thread_stack, "the Java stack", thread};
  }
  return class_area_at(fields, address);
}

std::string OpenJ9Names::vm_thread_name(const OsThread& thread) const {
  const auto found = std::ranges::find(vm_.thread_list(), &thread, &ThreadRecord::os_thread);
  return found != vm_.thread_list().end() && found->is_collecting ? "the garbage collector" : "";
}

bool OpenJ9Names::reports_error(const Frame& frame) const {
  return module_name(frame).starts_with("libj9dmp");
}

}  // namespace vmcore::openj9
