#include "hotspot/vm/settings.hpp"

#include "hotspot/vm/flags.hpp"
#include "hotspot/vm/perf_data.hpp"
#include "hotspot/vm/properties.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

CommandLine Settings::command_line() const {
  const Capability fields = vm_.capability("arguments");
  const StructPtr arguments = fields.static_pointer("Arguments::_jvm_args_array");
  const std::uint64_t count =
      checked_count(fields.static_integer("Arguments::_num_jvm_args"), Limits::kTableEntries,
                    arguments.address(), "the number of arguments");
  CommandLine line{.java_command = fields.static_c_string("Arguments::_java_command")};
  // The kernel limits all arguments together, so this does too.
  std::uint64_t room = 4 * Limits::kCStringBytes;
  for (std::uint64_t i = 0; i < count; ++i) {
    line.jvm_args.push_back(vm_.memory().c_string(arguments.follow_element(i).address(), room));
    room -= std::min<std::uint64_t>(room, line.jvm_args.back().size());
  }
  return line;
}

std::vector<Setting> Settings::properties(Findings& findings) const {
  return read_system_properties(vm_, findings);
}

std::vector<Setting> Settings::flags() const {
  return vm_.vm_flags().all();
}

std::vector<Setting> Settings::counters() const {
  return read_perf_counters(vm_);
}

std::optional<std::uint64_t> Settings::max_heap_bytes() const {
  for (const Setting& flag : flags()) {
    const auto* bytes = std::get_if<std::uint64_t>(&flag.value);
    if (flag.name == "MaxHeapSize" && bytes != nullptr) return *bytes;
  }
  return std::nullopt;
}

}  // namespace vmcore::hotspot
