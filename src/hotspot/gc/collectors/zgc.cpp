#include <algorithm>
#include <array>

#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/collectors/z_globals.hpp"
#include "hotspot/gc/pause/gc_threads.hpp"
#include "hotspot/objects/references.hpp"
#include "hotspot/vm/variables.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {
namespace {

/// Nothing for a page that is no longer in use.
std::optional<Space> read_z_page(const Capability& fields, const StructPtr& page, Address base,
                                 bool is_generational) {
  constexpr std::array kKinds{RegionKind::small, RegionKind::medium, RegionKind::large};
  const auto number = [&](const StructPtr& owner, std::string_view key) {
    return static_cast<std::uint64_t>(owner.integer(fields.member(key)));
  };
  if (fields.has("ZPage::_refcount") && number(page, "ZPage::_refcount") == 0) return std::nullopt;
  const StructPtr extent = page.embedded(fields.member("ZPage::_virtual"));
  Space space;
  space.start = base + number(extent, "ZVirtualMemory::_start");
  space.end = fields.has("ZVirtualMemory::_end")
                  ? base + number(extent, "ZVirtualMemory::_end")
                  : space.start + number(extent, "ZVirtualMemory::_size");
  space.top = base + number(page, "ZPage::_top");
  space.kind = kKinds.at(checked_count(
      page.memory().read<std::uint8_t>(page.address_of(fields.member("ZPage::_type"))),
      kKinds.size() - 1, page.address(), "the type of the page"));
  const bool is_young = is_generational && number(page, "ZPage::_generation_id") == 0;
  space.generation = is_young ? Generation::young : Generation::old;
  return space;
}

}  // namespace

/// The thread that drives a cycle has its timer on its stack, or else a static variable is one.
std::vector<Address> zgc_timer_holders(const Vm& vm) {
  std::vector<Address> words;
  for (const GcThread& thread : read_gc_threads(vm))
    words.insert(words.end(), thread.stack.begin(), thread.stack.end());
  for (const auto [slot, word] : read_variables(vm)) {
    if (!vm.libjvm().range.contains(word)) words.push_back(word);
  }
  return words;
}

void plan_zgc(const Vm& vm, const StructPtr& /*heap*/, HeapPlan& plan) {
  const Capability fields = z_fields(vm);
  const AddressRange view = vm.references().heap_range();
  const StructPtr table = z_heap(vm, fields).embedded(fields.member("ZHeap::_page_table"));
  const std::uint64_t granules = std::min(view.size(), Limits::kHeapBytes) >> kZGranuleShift;
  const ZGranuleMap pages = fields.has("ZPage::_forwarding")
                                ? ZGranuleMap{table.pointer({}), granules}
                                : ZGranuleMap::at(table);
  std::vector<std::uint8_t> scratch;
  const Bytes entries =
      vm.memory().bytes(pages.entries, kWord * std::min(pages.count, granules), scratch);
  const bool is_generational = is_generational_zgc(vm);
  Address previous;
  for (std::size_t at = 0; at < entries.size() && plan.spaces.size() < Limits::kRegions;
       at += kWord) {
    const Address page = ZGranuleMap::pointer_in(load<std::uint64_t>(&entries[at]));
    if (!page || page == previous) continue;
    previous = page;
    vm.findings().attempt(
        "a page of the heap",
        [&] {
          if (const std::optional<Space> space =
                  read_z_page(fields, vm.at(page), view.begin, is_generational))
            plan.spaces.push_back(*space);
        },
        FindingKind::bad_region);
  }
  // Its pauses change the meaning of the colors in several steps.
  plan.objects_are_in_flux = vm.references().objects_are_in_flux() || vm.is_in_gc_pause();
}

}  // namespace vmcore::hotspot
