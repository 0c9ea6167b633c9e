#include <algorithm>

#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/perf_data.hpp"

namespace vmcore::hotspot {

std::optional<std::int64_t> VmVitals::counter(std::string_view name) const {
  const std::vector<Setting>& counters = counters_.get([&] {
    auto read = std::make_unique<std::vector<Setting>>();
    Findings().attempt("the counters", [&] { *read = read_perf_counters(vm_); });
    return read;
  });
  const auto found = std::ranges::find(counters, name, &Setting::name);
  const auto* value = found != counters.end() ? std::get_if<std::int64_t>(&found->value) : nullptr;
  return value != nullptr && *value >= 0 ? std::optional(*value) : std::nullopt;
}

std::optional<double> VmVitals::seconds(std::string_view name) const {
  const std::optional<std::int64_t> ticks = counter(name);
  const std::int64_t frequency = counter("sun.os.hrt.frequency").value_or(0);
  if (!ticks || frequency == 0) return std::nullopt;
  return static_cast<double>(*ticks) / static_cast<double>(frequency);
}

std::optional<double> VmVitals::uptime_at_last_safepoint() const {
  const auto begin = counter("sun.rt.createVmBeginTime");
  const auto initialized = counter("sun.rt.vmInitDoneTime");
  const auto running = seconds("sun.rt.applicationTime");
  const auto stopped = seconds("sun.rt.safepointTime");
  if (!begin || !initialized || !running || !stopped || *initialized < *begin) return std::nullopt;
  return static_cast<double>(*initialized - *begin) / 1000 + *running + *stopped;
}

std::optional<VmClock> VmVitals::clock() const {
  constexpr std::int64_t kYear2200 = 7'258'118'400'000;
  constexpr double kCentury = 100 * 365 * 86400.0;
  const std::int64_t start = counter("sun.rt.createVmBeginTime").value_or(0);
  // Releases before 25 sample the time every 50 ms.
  const std::optional<double> sampled = seconds("sun.os.hrt.ticks");
  const std::optional<double> uptime = sampled ? sampled : uptime_at_last_safepoint();
  if (start == 0 || start > kYear2200 || !uptime || *uptime > kCentury) return std::nullopt;
  return VmClock{start, *uptime, !sampled};
}

}  // namespace vmcore::hotspot
