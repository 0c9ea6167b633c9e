#include "hotspot/classes/archived_classes.hpp"

#include <algorithm>

namespace vmcore::hotspot {
namespace {

/// The mappings that hold archived classes.
std::vector<AddressRange> archive_ranges(const Vm& vm) {
  const Capability fields = vm.capability("archive");
  if (!fields.has("MetaspaceObj::_aot_metaspace_base")) return {};
  const AddressRange archive{fields.static_pointer("MetaspaceObj::_aot_metaspace_base").address(),
                             fields.static_pointer("MetaspaceObj::_aot_metaspace_top").address()};
  std::vector<AddressRange> ranges;
  for (const Segment& segment : vm.memory().segments()) {
    if (segment.data != nullptr && archive.contains(segment.range.begin)) {
      ranges.push_back({segment.range.begin, std::min(segment.range.end, archive.end)});
    }
  }
  return ranges;
}

}  // namespace

std::vector<JavaClass> find_archived_classes(const Vm& vm, const KlassReader& klasses,
                                             const ClassTable& loaded) {
  constexpr std::size_t kMostVtables = 16;
  std::vector<JavaClass> found;
  for (const AddressRange range : archive_ranges(vm)) {
    // Archived classes use the archive's own copies of the few Klass vtables; the loaded ones
    // show which. A mapping with no loaded class is the read-only part, which holds none.
    std::vector<std::uint64_t> vtables;
    for (const JavaClass& each : loaded) {
      if (!range.contains(each.address) || vtables.size() == kMostVtables) continue;
      const auto vtable = vm.memory().read<std::uint64_t>(each.address);
      if (std::ranges::find(vtables, vtable) == vtables.end()) vtables.push_back(vtable);
    }
    if (vtables.empty()) continue;
    const auto [lowest, highest] = std::ranges::minmax(vtables);
    const Bytes bytes = vm.memory().view(range.begin).first(range.size());
    for (std::size_t at = 0; at + kWord <= bytes.size(); at += kWord) {
      const auto word = load<std::uint64_t>(&bytes[at]);
      if (word - lowest > highest - lowest || std::ranges::find(vtables, word) == vtables.end() ||
          loaded.at(range.begin + at) != nullptr) {
        continue;
      }
      // The archive's index of its vtables also holds these words.
      Findings not_a_class;
      not_a_class.attempt("a class", [&] {
        found.push_back(klasses.read(range.begin + at));
        found.back().loaded = false;
      });
    }
  }
  return found;
}

}  // namespace vmcore::hotspot
