#include "native_image/threads/monitors.hpp"

#include <algorithm>

#include "model/thread_objects.hpp"

namespace vmcore::native_image {

Address monitor_of(const Vm& vm, Address object) {
  const JavaClass* type = vm.class_at(object);
  const std::uint32_t offset = type != nullptr ? vm.maps().monitor_of(*type) : 0;
  const Address monitor = offset != 0 ? vm.reference(object + offset) : Address();
  const JavaClass* kind = vm.class_at(monitor);
  return kind != nullptr && kind->name.ends_with(".monitor.JavaMonitor") ? monitor : Address();
}

/// After the head and the tail of its queue it has the owner: in older VMs the Thread, in newer
/// ones its id.
std::int64_t owner_of_monitor(const Vm& vm, Address monitor) {
  const std::uint32_t offset = vm.image().first_reference + 2 * kWord;
  if (std::ranges::count(vm.maps().references_of(*vm.read_header(monitor).java_class), offset) == 0)
    return vm.memory().read<std::int64_t>(monitor + offset);
  const std::optional<Object> owner = Object::at(vm, vm.reference(monitor + offset));
  return owner ? id_of_thread(*owner) : 0;
}

}  // namespace vmcore::native_image
