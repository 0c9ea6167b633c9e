#include "vmcore/hotspot/serviceability.hpp"

#include "hotspot/classes/metadata.hpp"
#include "hotspot/crash/call_sites.hpp"
#include "hotspot/stack/stack_walker.hpp"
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

class ParameterFinder {
 public:
  explicit ParameterFinder(const Vm& vm)
      : vm_(vm), fields_(vm.capability("methods")), calls_(vm), walker_(vm) {
    for (const JavaClass& each : vm.classes()) classes_.emplace(each.name, &each);
  }

  std::string of(const Frame& frame) {
    const auto [known, is_new] =
        known_.try_emplace({frame.class_name, frame.method, frame.bci, frame.line});
    Findings costs_only_the_parameters;
    if (is_new)
      costs_only_the_parameters.attempt("a method",
                                        [&, &text = known->second] { text = find(frame); });
    return known->second;
  }

 private:
  std::string find(const Frame& frame) {
    const Method* found = nullptr;
    const auto [first, last] = classes_.equal_range(frame.class_name);
    for (auto owner = first; owner != last; ++owner) {
      for (const Address address : calls_.methods_of(*owner->second)) {
        const Method& method = walker_.methods().at(address);
        if (method.name != frame.method ||
            method.is_native != (frame.kind == FrameKind::native_method))
          continue;
        if (found == nullptr ||
            (frame.line && line_at(method.lines, frame.bci.value_or(0)) == frame.line))
          found = &method;
      }
    }
    if (found == nullptr) return {};
    std::vector<std::string> types = parameter_descriptors(vm_.metadata().pool_symbol(
        vm_.at(found->pool),
        vm_.at(found->const_method).integer(fields_.member("ConstMethod::_signature_index"))));
    for (std::string& type : types) type = source_name(type_of_descriptor(type));
    return fmt::to_string(fmt::join(types, ", "));
  }

  const Vm& vm_;
  Capability fields_;
  CallSites calls_;
  StackWalker walker_;
  std::multimap<std::string_view, const JavaClass*> classes_;
  std::map<std::tuple<std::string, std::string, std::optional<int>, std::optional<int>>,
           std::string>
      known_;
};

}  // namespace

std::function<std::string(const Frame&)> parameter_finder(const Runtime& runtime) {
  return [finder = std::make_shared<ParameterFinder>(as_hotspot(runtime))](const Frame& frame) {
    return finder->of(frame);
  };
}

std::map<Address, std::string_view> thread_states(const Runtime& runtime) {
  std::map<Address, std::string_view> states;
  for (const ThreadRecord& record : as_hotspot(runtime).thread_list()) {
    std::string_view& state = states[record.thread.address()] = "_thread_in_native";
    if (record.in_java) state = "_thread_in_java";
    if (record.in_vm) state = "_thread_in_vm";
    if (record.is_blocked) state = "_thread_blocked";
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
