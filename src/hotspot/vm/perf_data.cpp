#include "hotspot/vm/perf_data.hpp"

#include <algorithm>

#include "hotspot/vm/flags.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/cursor.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::hotspot {
namespace {

Address find_perf_memory(const Vm& vm, const Capability& fields) {
  if (const StructPtr start = fields.static_pointer("PerfMemory::_start")) return start.address();
  // JDK 8's crash handler clears the pointer, but leaves the mapping.
  for (const Module& module : vm.process().modules) {
    if (module.path.find("/hsperfdata_") != std::string::npos) return module.range.begin;
  }
  return {};
}

}  // namespace

std::vector<PerfCounter> read_perf_entries(const Vm& vm) {
  constexpr std::uint32_t kMagic = 0xc0c0feca;
  constexpr std::uint64_t kMostBytes = 1U << 21;  // the largest -XX:PerfDataMemorySize
  if (!vm.vm_flags().is_on("UsePerfData")) return {};
  const Capability fields = vm.capability("counters");
  const StructPtr prologue(vm.memory(), find_perf_memory(vm, fields));
  if (!prologue) throw MissingMemory(Address(), "the VM has released them");
  if (vm.memory().read<std::uint32_t>(prologue.address()) != kMagic) {
    throw CorruptData(prologue.address(),
                      fmt::format("{} lacks their magic number", prologue.address()));
  }
  const std::uint64_t used =
      checked_count(prologue.integer(fields.member("PerfDataPrologue::used")), kMostBytes,
                    prologue.address(), "their size");
  std::vector<std::uint8_t> scratch;
  Cursor entries = Cursor(vm.memory().bytes(prologue.address(), used, scratch), prologue.address())
                       .from(prologue.integer(fields.member("PerfDataPrologue::entry_offset")));
  const Member entry_length = fields.member("PerfDataEntry::entry_length");
  const Member name_offset = fields.member("PerfDataEntry::name_offset");
  const Member data_offset = fields.member("PerfDataEntry::data_offset");
  const Member units = fields.member("PerfDataEntry::data_units");
  const Member vector_length = fields.member("PerfDataEntry::vector_length");

  std::vector<PerfCounter> counters;
  for (auto left = prologue.integer(fields.member("PerfDataPrologue::num_entries"));
       left > 0 && !entries.at_end(); --left) {
    const StructPtr entry(vm.memory(), entries.address());
    const Cursor record = entries.split(entry.integer(entry_length));
    PerfCounter& counter = counters.emplace_back();
    counter.unit = record.from(units.offset).read<std::uint8_t>();
    counter.name = from_utf8(record.from(entry.integer(name_offset)).read_c_string());
    Cursor data = record.from(entry.integer(data_offset));
    if (const std::int64_t length = entry.integer(vector_length); length == 0) {
      counter.value = data.read<std::int64_t>();
    } else {
      const std::string_view text = as_text(data.take(length));
      counter.value = from_utf8(text.substr(0, text.find('\0')));
    }
  }
  return counters;
}

std::vector<Setting> read_perf_counters(const Vm& vm) {
  const std::vector<PerfCounter> entries = read_perf_entries(vm);
  std::vector<Setting> counters(entries.begin(), entries.end());
  std::ranges::sort(counters, {}, &Setting::name);
  return counters;
}

}  // namespace vmcore::hotspot
