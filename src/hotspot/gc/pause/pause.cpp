#include "hotspot/gc/pause/pause.hpp"

#include <algorithm>

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/pause/evacuation.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"
#include "hotspot/gc/pause/gc_timers.hpp"
#include "hotspot/vm/perf_data.hpp"
#include "hotspot/vm/variables.hpp"

namespace vmcore::hotspot {
namespace {

bool has_word(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

std::vector<Address> words_of_heap(const Vm& vm) {
  constexpr std::uint64_t kMostBytes = 4096;
  return words_of(vm, vm.capability("heap").static_pointer("Universe::_collectedHeap").address(),
                  kMostBytes);
}

/// A timer is on the VM thread's stack, in the heap's record, or in a static variable.
std::vector<GcTimer> find_timers_of_pause(const Vm& vm, std::span<const GcThread> threads) {
  std::vector<Address> words = words_of_heap(vm);
  for (const GcThread& thread : threads) {
    if (thread.is_vm_thread) words.insert(words.end(), thread.stack.begin(), thread.stack.end());
  }
  for (const auto [slot, word] : read_variables(vm)) {
    if (!vm.libjvm().range.contains(word)) words.push_back(word);
  }
  return find_gc_timers(vm, words);
}

/// Nothing unless the timer's collection is a full one that is under way.
std::optional<GcPhase> phase_of_full_gc(const GcTimer& timer, const Collector& collector) {
  if (std::ranges::none_of(timer, &TimedPhase::is_open)) return std::nullopt;
  GcPhase latest = GcPhase::unknown;
  bool is_open = false;
  for (const TimedPhase& each : timer) {
    const GcPhase phase = collector.full_gc_phase(each.title);
    if (phase > latest) is_open = false;
    latest = std::max(latest, phase);
    is_open = is_open || (phase == latest && each.is_open);
  }
  if (latest == GcPhase::unknown) return std::nullopt;
  // Between two phases, the heap is as at the start of the next. But the step from computing
  // addresses to adjusting may take two of the timer's phases.
  if (is_open || latest == GcPhase::compute_addresses || latest == GcPhase::cleanup) return latest;
  return latest == GcPhase::mark ? latest : GcPhase{static_cast<int>(latest) + 1};
}

/// The counters number the young collector 0, the full one 1, and a cycle's pauses 2.
GcKind kind_by_counters(const Vm& vm) {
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
  if (is_inside(2)) return GcKind::concurrent;
  if (is_inside(1)) return GcKind::full;
  return is_inside(0) ? GcKind::young : GcKind::unknown;
}

/// G1 writes the title of an evacuation pause into a buffer on the VM thread's stack.
bool is_titled_mixed(std::span<const GcThread> threads) {
  return std::ranges::any_of(threads, [](const GcThread& thread) {
    const std::string_view stack(reinterpret_cast<const char*>(thread.stack.data()),
                                 thread.stack.size() * kWord);
    return thread.is_vm_thread &&
           has_word(stack, {"Pause Young (Mixed)", "Pause Mixed", ") (mixed)"});
  });
}

/// The innermost open phase of a concurrent cycle; nothing if none is open.
std::optional<GcPhase> phase_of_cycle(std::span<const GcTimer> timers) {
  std::optional<GcPhase> phase;
  for (const GcTimer& timer : timers) {
    for (const auto& [title, is_open] : timer) {
      if (!is_open || !has_word(title, {"Concurrent", "Pause "})) continue;
      if (has_word(title, {"Cleanup", "cleanup", "Rebuild", "Scrub", "Clear", "Reset", "reset"})) {
        phase = GcPhase::cleanup;
      } else if (has_word(title, {"Mark", "mark", "Preclean", "Root Region"})) {
        phase = GcPhase::mark;
      } else if (has_word(title, {"evacuation", "Relocate"})) {
        phase = GcPhase::evacuate;
      } else if (has_word(title, {"Update", "update"})) {
        phase = GcPhase::update_references;
      } else if (!phase) {
        phase = GcPhase::unknown;
      }
    }
  }
  return phase;
}

std::optional<GcPhase> find_cycle(const Vm& vm, const Collector& collector) {
  if (collector.cycle_timer_holders == nullptr) return std::nullopt;
  return phase_of_cycle(find_gc_timers(vm, collector.cycle_timer_holders(vm)));
}

}  // namespace

std::optional<GcState> read_pause(const Vm& vm) {
  const Capability fields = vm.capability("heap");
  const StructPtr heap = fields.static_pointer("Universe::_collectedHeap");
  if (!heap || heap.integer(fields.member("CollectedHeap::_is_stw_gc_active")) == 0)
    return std::nullopt;
  const Collector& collector = find_collector(vm);
  if (collector.full_gc_phase == nullptr) return GcState{GcKind::concurrent};

  const std::vector<GcThread> threads = read_gc_threads(vm);
  const std::vector<GcTimer> timers = find_timers_of_pause(vm, threads);
  for (const GcTimer& timer : timers) {
    vm.log()("a GC timer is at \"{}\", {}", timer.back().title,
             timer.front().is_open ? "running" : "stopped");
  }
  for (const GcTimer& timer : timers) {
    if (const std::optional<GcPhase> phase = phase_of_full_gc(timer, collector))
      return GcState{GcKind::full, *phase};
  }
  if (collector.moving != Moving::only_in_pauses) return GcState{GcKind::concurrent};

  const bool is_timed =
      std::ranges::any_of(timers, [](const GcTimer& each) { return each.front().is_open; });
  switch (const GcKind kind = kind_by_counters(vm)) {
    case GcKind::full:
      if (timers.empty()) return GcState{kind};
      return GcState{kind, is_timed ? GcPhase::mark : GcPhase::cleanup};
    case GcKind::concurrent:
      return GcState{kind};
    default:
      if (timers.empty() && kind == GcKind::unknown) return GcState{};
      return GcState{is_titled_mixed(threads) ? GcKind::mixed : GcKind::young, GcPhase::evacuate};
  }
}

std::optional<GcState> read_gc_state(const Vm& stored) {
  std::optional<GcState> state = stored.pause();
  const Collector& collector = find_collector(stored);
  // Only a detail is lost if this fails.
  Findings().attempt("the collection's phase", [&] {
    if (state && state->phase == GcPhase::evacuate) {
      if (has_evacuation_failed(stored)) state->phase = GcPhase::evacuation_failure;
    } else if (!state || state->kind == GcKind::concurrent) {
      if (const std::optional<GcPhase> phase = find_cycle(stored, collector)) {
        state = GcState{GcKind::concurrent, *phase};
      } else if (!state && collector.has_untimed_cycles &&
                 plan_heap(stored).may_hold_stale_garbage) {
        state = GcState{GcKind::concurrent};
      }
    }
  });
  return state;
}

}  // namespace vmcore::hotspot
