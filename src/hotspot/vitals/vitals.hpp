#pragma once

#include "hotspot/vm.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore::hotspot {

class VmVitals final : public Vitals {
 public:
  explicit VmVitals(const Vm& vm) : vm_(vm) {}

  std::vector<Gauge> gauges(Findings& findings) const override;
  std::optional<VmClock> clock() const override;
  std::optional<PendingOperation> pending_operation(const OsThread* signalled) const override;
  std::string running_operation() const override;
  const std::vector<OwnedMutex>& owned_mutexes() const override;
  std::vector<EventLog> event_logs(Findings& findings) const override;
  std::vector<Setting> limits() const override;
  VmMemoryMap memory_map(Findings& findings) const override;
  std::optional<std::vector<TrackedCategory>> tracked_memory(
      std::uint64_t touched_stack_bytes) const override;

 private:
  /// Nothing if the VM has no such performance counter, or the core has none at all.
  std::optional<std::int64_t> counter(std::string_view name) const;
  /// A counter of ticks, in seconds.
  std::optional<double> seconds(std::string_view name) const;
  /// The uptime at which the newest safepoint ended, or began if it has not ended.
  std::optional<double> uptime_at_last_safepoint() const;

  const Vm& vm_;
  Lazy<std::vector<Setting>> counters_;
  Lazy<std::vector<OwnedMutex>> owned_mutexes_;
};

}  // namespace vmcore::hotspot
