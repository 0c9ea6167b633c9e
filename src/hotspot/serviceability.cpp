#include "vmcore/hotspot/serviceability.hpp"

#include "hotspot/vm/perf_data.hpp"
#include "hotspot/vm/thread_list.hpp"

namespace vmcore::hotspot {
namespace {

const Vm& as_hotspot(const Runtime& runtime) {
  if (const auto* vm = dynamic_cast<const Vm*>(&runtime)) return *vm;
  throw InputError(FindingKind::unsupported_vm,
                   "jhsdb's commands are for HotSpot; --help lists the others");
}

}  // namespace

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

}  // namespace vmcore::hotspot
