#include "native_image/image/instance_maps.hpp"

#include <algorithm>

namespace vmcore::native_image {
namespace {

/// A map is a count of these.
struct SlotRun {
  std::uint32_t offset;
  std::uint32_t slots;
};

bool is_table_of_maps(Bytes bytes) {
  constexpr std::size_t kFewestMaps = 20;
  std::size_t maps = 0;
  std::size_t at = 0;
  for (; at + 4 <= bytes.size(); ++maps) {
    const std::uint64_t runs = load<std::uint32_t>(&bytes[at]);
    at += 4;
    // Equal maps are shared, so the empty one is there once.
    if (runs * sizeof(SlotRun) > bytes.size() - at ||
        (runs == 0 && maps > 1 && at + 4 <= bytes.size() && load<std::uint32_t>(&bytes[at]) == 0))
      return false;
    for (const std::size_t end = at + runs * sizeof(SlotRun); at < end; at += sizeof(SlotRun)) {
      const auto run = load<SlotRun>(&bytes[at]);
      if (run.offset % kWord != 0 || run.offset == 0 || run.slots == 0) return false;
    }
  }
  return at == bytes.size() && maps >= kFewestMaps;
}

/// So that a few damaged classes do not hide an offset.
template <class Holds>
bool holds_for_most(std::span<const JavaClass* const> samples, const Holds& holds) {
  return std::ranges::count_if(samples, holds) * 10 >= std::ssize(samples) * 9;
}

}  // namespace

InstanceMaps::InstanceMaps(const Image& image, const ImageHeap& heap, const Hubs& hubs)
    : image_(image), hubs_(hubs) {
  constexpr std::size_t kSamples = 200;
  const ClassTable& classes = hubs.classes();
  for (ClassId id = 0; id < classes.size(); id += classes.size() / kSamples + 1) {
    if (hubs.layout_of(classes[id]).is_instance()) samples_.push_back(&classes[id]);
  }
  for (const Address array : heap.large_byte_arrays()) {
    if (!Findings().attempt("an array", [&] { table_ = image.elements_of(array); })) continue;
    if (is_table_of_maps(table_.bytes()) && probe_index()) {
      probe_own_fields();
      return;
    }
  }
  throw CorruptData(image.first_chunk, "the image heap has no valid table of reference maps");
}

bool InstanceMaps::probe_index() {
  const JavaClass* string = hubs_.classes().at(image_.string_hub);
  const JavaClass* hub = hubs_.classes().at(image_.class_hub);
  if (string == nullptr || hub == nullptr) return false;
  const auto has = [&](const JavaClass& type, std::uint32_t offset) {
    const auto references = try_references_of(type);
    return references && std::ranges::binary_search(*references, offset);
  };
  for (index_offset_ = kWord; index_offset_ < hub->fixed_bytes; index_offset_ += 4) {
    if (has(*string, image_.first_reference) && has(*hub, image_.name_offset) &&
        holds_for_most(samples_,
                       [&](const JavaClass* each) { return try_references_of(*each).has_value(); }))
      return true;
  }
  return false;
}

void InstanceMaps::probe_own_fields() {
  const std::uint32_t end = image_.layout_of(image_.class_hub).fixed_bytes();
  for (std::uint32_t offset = kWord; offset < end && monitor_offset_ == 0; offset += 2) {
    const auto is_set = [&](const JavaClass* each) { return short_in(*each, offset) != 0; };
    const auto is_in_map = [&](const JavaClass* each) {
      const auto references = is_set(each) ? try_references_of(*each) : std::nullopt;
      return references ? std::ranges::binary_search(*references, short_in(*each, offset))
                        : !is_set(each);
    };
    if (std::ranges::count_if(samples_, is_set) * 4 >= std::ssize(samples_) &&
        holds_for_most(samples_, is_in_map))
      monitor_offset_ = offset;
  }
  // DynamicHub declares the two together.
  const auto is_inside = [&](const JavaClass* each) {
    const std::uint32_t hash = short_in(*each, monitor_offset_ + 2);
    return hash >= kWord && hash % 4 == 0 && hash < each->fixed_bytes;
  };
  if (monitor_offset_ != 0 && !image_.has_hash_in_header() && holds_for_most(samples_, is_inside))
    hash_offset_ = monitor_offset_ + 2;
}

std::uint32_t InstanceMaps::short_in(const JavaClass& type, std::uint32_t offset) const {
  return offset != 0 ? image_.memory->try_read<std::uint16_t>(type.address + offset).value_or(0)
                     : 0;
}

std::optional<std::vector<std::uint32_t>> InstanceMaps::try_references_of(
    const JavaClass& type) const {
  const Bytes table = table_.bytes();
  std::uint64_t at =
      image_.memory->try_read<std::uint32_t>(type.address + index_offset_).value_or(UINT32_MAX);
  if (at % 4 != 0 || at + 4 > table.size()) return std::nullopt;
  const std::uint64_t runs = load<std::uint32_t>(&table[at]);
  at += 4;
  if (runs * sizeof(SlotRun) > table.size() - at) return std::nullopt;
  const std::uint64_t bytes =
      hubs_.layout_of(type).has_objects() ? type.fixed_bytes : LayoutWord::kLargestInstance;
  std::vector<std::uint32_t> offsets;
  for (std::uint64_t i = 0; i < runs; ++i) {
    const auto run = load<SlotRun>(&table[at + i * sizeof(SlotRun)]);
    if (run.offset % kWord != 0 || run.slots == 0 || run.offset + run.slots * kWord > bytes ||
        run.offset <= (offsets.empty() ? 0 : offsets.back()))
      return std::nullopt;
    for (std::uint32_t slot = 0; slot < run.slots; ++slot)
      offsets.push_back(run.offset + slot * kWord);
  }
  return offsets;
}

std::vector<std::uint32_t> InstanceMaps::references_of(const JavaClass& type) const {
  if (type.is_array || hubs_.layout_of(type).is_interface()) return {};
  if (auto offsets = try_references_of(type)) return std::move(*offsets);
  throw CorruptData(type.address, fmt::format("class {} has no valid reference map", type.name));
}

std::uint32_t InstanceMaps::monitor_of(const JavaClass& type) const {
  return short_in(type, monitor_offset_);
}

std::uint32_t InstanceMaps::hash_of(const JavaClass& type) const {
  return hubs_.layout_of(type).is_instance() ? short_in(type, hash_offset_) : 0;
}

}  // namespace vmcore::native_image
