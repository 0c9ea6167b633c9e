#include "hotspot/gc/pause.hpp"

#include <algorithm>

#include "hotspot/vm/perf_data.hpp"

namespace vmcore::hotspot {

Pause read_pause(const Vm& vm) {
  const Capability fields = vm.capability("heap");
  const StructPtr heap = fields.static_pointer("Universe::_collectedHeap");
  if (!heap || heap.integer(fields.member("CollectedHeap::_is_stw_gc_active")) == 0) {
    return Pause::none;
  }
  std::vector<Setting> counters;
  Findings optional;
  optional.attempt("the counters", [&] { counters = read_perf_counters(vm); });
  const auto ticks = [&](int collector, std::string_view event) {
    const std::string name = fmt::format("sun.gc.collector.{}.{}", collector, event);
    const auto found = std::ranges::find(counters, name, &Setting::name);
    const auto* value =
        found != counters.end() ? std::get_if<std::int64_t>(&found->value) : nullptr;
    return value != nullptr ? *value : 0;
  };
  const auto is_inside = [&](int collector) {
    return ticks(collector, "lastEntryTime") > ticks(collector, "lastExitTime");
  };
  // Collector 0 is the young one and 1 the full one, in every stop-the-world collector.
  if (is_inside(1)) return Pause::full;
  return is_inside(0) ? Pause::young : Pause::unknown;
}

}  // namespace vmcore::hotspot
