#include "vmcore/hotspot/serviceability.hpp"

#include "hotspot/classes/metadata.hpp"
#include "hotspot/crash/call_sites.hpp"
#include "hotspot/vm/perf_data.hpp"
#include "hotspot/vm/thread_list.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore::hotspot {
namespace {

const Vm& as_hotspot(const Runtime& runtime) {
  if (const auto* vm = dynamic_cast<const Vm*>(&runtime)) return *vm;
  throw InputError("unsupported_vm", "jhsdb's commands are for HotSpot; --help lists the others");
}

}  // namespace

std::function<std::string(const Frame&)> parameter_finder(const Runtime& /*runtime*/) {
  return [](const Frame& frame) {
    std::vector<std::string> types;
    Findings costs_only_the_parameters;
    costs_only_the_parameters.attempt("a method",
                                      [&] { types = parameter_descriptors(frame.descriptor); });
    for (std::string& type : types) type = source_name(type_of_descriptor(type));
    return fmt::to_string(fmt::join(types, ", "));
  };
}

std::map<Address, std::string_view> thread_states(const Runtime& runtime) {
  std::map<Address, std::string_view> states;
  for (const ThreadRecord& record : as_hotspot(runtime).thread_list()) {
    std::string_view& state = states[record.thread.address()] = "_thread_in_native";
    if (record.in_java) state = "_thread_in_java";
    if (record.in_vm) state = "_thread_in_vm";
    if (record.is_blocked) state = "_thread_blocked";
    if (record.is_new) state = "_thread_new";
  }
  return states;
}

std::map<std::string, std::string_view> counter_units(const Runtime& runtime) {
  // By PerfData::Units.
  constexpr std::array<std::string_view, 7> kUnits{"",         "", "byte(s)", "tick(s)",
                                                   "event(s)", "", "Hz"};
  std::map<std::string, std::string_view> units;
  for (const PerfCounter& counter : read_perf_entries(as_hotspot(runtime))) {
    if (counter.unit < kUnits.size() && !kUnits[counter.unit].empty())
      units.emplace(counter.name, kUnits[counter.unit]);
  }
  return units;
}

std::uint64_t metadata_bytes(const Runtime& runtime, const JavaClass& java_class) {
  constexpr std::uint64_t kMostWords = 1U << 20;
  const Vm& vm = as_hotspot(runtime);
  const Capability fields = vm.capability("metadata_sizes");
  const auto words = [&](const StructPtr& owner, std::string_view key) {
    return checked_count(owner.integer(fields.member(key)), kMostWords, owner.address(), "a size");
  };
  const StructPtr klass = vm.at(java_class.address);
  const std::vector<Address> methods = CallSites(vm).methods_of(java_class);
  // Each entry of the pool has a word and a tag.
  std::uint64_t bytes =
      fields.size_of("InstanceKlass") + fields.size_of("ConstantPool") +
      kWord * (words(klass, "Klass::_vtable_len") + words(klass, "InstanceKlass::_itable_len")) +
      (kWord + 1) * words(vm.metadata().constant_pool_of(java_class), "ConstantPool::_length") +
      (kWord + fields.size_of("Method")) * methods.size();
  const Member body = fields.member("Method::_constMethod");
  for (const Address method : methods)
    bytes += kWord * words(vm.at(method).follow(body), "ConstMethod::_constMethod_size");
  return bytes;
}

}  // namespace vmcore::hotspot
