#include "native_image/fields/sources.hpp"

namespace vmcore::native_image {

Address system_properties_slot(const Vm& vm) {
  for (const Address support : vm.hubs().instances_of("SystemPropertiesSupport")) {
    for (const std::uint32_t offset :
         vm.maps().references_of(*vm.read_header(support).java_class)) {
      const JavaClass* held = vm.class_at(vm.reference(support + offset));
      if (held != nullptr && held->name == "java.util.Properties") return support + offset;
    }
  }
  return {};
}

}  // namespace vmcore::native_image
