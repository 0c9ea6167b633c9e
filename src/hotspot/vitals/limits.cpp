#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore::hotspot {

std::vector<Setting> VmVitals::limits() const {
  std::vector<Setting> limits;
  const auto add_flag = [&](const char* name, std::string_view flag, std::int64_t unit = 1) {
    constexpr std::int64_t kAsGoodAsNone = std::int64_t{1} << 50;
    const std::int64_t value = vm_.vm_flags().integer(flag).value_or(0);
    if (value > 0 && value < kAsGoodAsNone) limits.push_back({name, value * unit});
  };
  add_flag("heap_bytes", "MaxHeapSize");
  add_flag("metaspace_bytes", "MaxMetaspaceSize");
  add_flag("class_space_bytes", "CompressedClassSpaceSize");
  add_flag("code_cache_bytes", "ReservedCodeCacheSize");
  add_flag("direct_memory_bytes", "MaxDirectMemorySize");
  add_flag("thread_stack_bytes", "ThreadStackSize", 1024);

  const elf::NativeCode& code = vm_.native_code();
  const auto add_variable = [&](const char* name, std::string_view symbol, unsigned width) {
    if (const std::optional<Address> address = code.find_symbol(vm_.libjvm(), symbol))
      limits.push_back({name, vm_.memory().integer(*address, width, false)});
  };
  add_variable("machine_memory_bytes", "_ZN2os5Linux16_physical_memoryE", 8);
  add_variable("machine_processors", "_ZN2os16_processor_countE", 4);
  add_variable("allowed_processors", "_ZN2os31_initial_active_processor_countE", 4);
  return limits;
}

}  // namespace vmcore::hotspot
