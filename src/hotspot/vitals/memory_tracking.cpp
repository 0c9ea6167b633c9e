// Native Memory Tracking keeps two arrays of counters, with an entry for each category. Neither is
// exported, so they are found by libjvm's symbols, whose sizes also give the layouts.

#include <algorithm>

#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/flags.hpp"
#include "vmcore/elf/native_code.hpp"

namespace vmcore::hotspot {
namespace {

bool is_tracking(const Vm& vm) {
  const std::vector<Setting>& flags = vm.vm_flags().all();
  const auto flag = std::ranges::find(flags, "NativeMemoryTracking", &Setting::name);
  return flag != flags.end() && (flag->value == Datum("summary") || flag->value == Datum("detail"));
}

struct Counter {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

class TrackingTables {
 public:
  explicit TrackingTables(const Vm& vm) : memory_(vm.memory()) {
    const elf::NativeCode& code = vm.native_code();
    const auto variable = [&](std::string_view symbol) {
      return code.extent_of_symbol(vm.libjvm(), symbol);
    };
    mallocs_ = variable("_ZN19MallocMemorySummary9_snapshotE");
    mappings_ = variable("_ZN20VirtualMemorySummary9_snapshotE");
    names_ = variable("_ZN7NMTUtil18_memory_type_namesE");
    if (names_.empty()) {
      // Each name follows that of its constant.
      names_ = variable("_ZN7NMTUtil8_stringsE");
      name_bytes_ = 2 * kWord;
    }
    constexpr std::uint64_t kMostCategories = 256;
    if (mallocs_.empty() || mappings_.empty() || size() == 0 || size() > kMostCategories) {
      throw InputError(
          FindingKind::missing_libjvm,
          "only libjvm's symbols lead to its counters; give --libjvm a copy of the same "
          "build that is not stripped, or put its debug file beside the core");
    }
  }

  std::uint64_t size() const { return names_.size() / name_bytes_; }
  std::string name(std::uint64_t index) const {
    return memory_.c_string(memory_.pointer(names_.begin + (index + 1) * name_bytes_ - kWord),
                            Limits::kNameBytes);
  }
  Counter malloced(std::uint64_t index) const { return counter(2 * index); }
  Counter in_arenas(std::uint64_t index) const { return counter(2 * index + 1); }
  /// Of all blocks, or in older releases of their headers.
  Counter last() const { return counter(2 * size()); }
  std::array<std::uint64_t, 2> reserved_and_committed(std::uint64_t index) const {
    const std::uint64_t stride = mappings_.size() / size() / kWord * kWord;
    return memory_.read<std::array<std::uint64_t, 2>>(mappings_.begin + index * stride);
  }

 private:
  Counter counter(std::uint64_t index) const {
    const std::uint64_t stride = mallocs_.size() / (2 * size() + 1) / kWord * kWord;
    return memory_.read<Counter>(mallocs_.begin + index * stride);
  }

  const AddressSpace& memory_;
  AddressRange mallocs_, mappings_, names_;
  std::uint64_t name_bytes_ = kWord;
};

}  // namespace

std::optional<std::vector<TrackedCategory>> VmVitals::tracked_memory(
    std::uint64_t touched_stack_bytes) const {
  constexpr std::uint64_t kHeaderBytes = 16;
  constexpr std::uint64_t kFooterBytes = 2;
  if (!is_tracking(vm_)) return std::nullopt;
  const TrackingTables tables(vm_);
  std::vector<TrackedCategory> categories;
  std::uint64_t arena_bytes = 0;
  for (std::uint64_t i = 0; i < tables.size(); ++i) {
    const std::uint64_t malloced = tables.malloced(i).bytes + tables.in_arenas(i).bytes;
    const auto [reserved, committed] = tables.reserved_and_committed(i);
    categories.push_back({tables.name(i), malloced + reserved, malloced + committed});
    arena_bytes += tables.in_arenas(i).bytes;
  }
  const auto add = [&](std::string_view name, std::uint64_t reserved, std::uint64_t committed) {
    const auto found = std::ranges::find(categories, name, &TrackedCategory::name);
    if (found == categories.end()) return;
    found->reserved_bytes += reserved;
    found->committed_bytes += committed;
  };
  // An arena's chunks are counted both as chunks and for the arena's owner.
  add("Arena Chunk", -arena_bytes, -arena_bytes);
  const Counter last = tables.last();
  const std::uint64_t overhead =
      last.bytes == last.count * kHeaderBytes
          ? last.bytes
          : last.count * (kHeaderBytes + (vm_.vm().major >= 24 ? kFooterBytes : 0));
  add("Native Memory Tracking", overhead, overhead);
  if (const auto stacks = std::ranges::find(categories, "Thread Stack", &TrackedCategory::name);
      stacks != categories.end()) {
    const bool is_stale = stacks->committed_bytes < touched_stack_bytes / 2;
    add("Thread", stacks->reserved_bytes, is_stale ? touched_stack_bytes : stacks->committed_bytes);
    categories.erase(stacks);
  }
  std::erase_if(categories, [](const TrackedCategory& each) { return each.reserved_bytes == 0; });
  return categories;
}

}  // namespace vmcore::hotspot
