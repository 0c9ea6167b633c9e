#include <array>

#include "base/only_match.hpp"
#include "hotspot/frames/frame_layout.hpp"
#include "hotspot/gc/collectors.hpp"
#include "hotspot/gc/collectors/z_forwarding.hpp"
#include "hotspot/objects/references.hpp"

namespace vmcore::hotspot {
namespace {

/// ZGC exports a structure of pointers to its changing masks.
std::uint64_t z_global(const Capability& fields, std::string_view key) {
  return fields.static_pointer("ZGlobalsForVMStructs::_instance_p")
      .follow(fields.member(key))
      .pointer({})
      .value();
}

std::unique_ptr<ZForwardingMap> open_granule_map(const Vm& vm, const Capability& fields,
                                                 const StructPtr& map) {
  return std::make_unique<ZForwardingMap>(vm, fields, ZGranuleMap::at(map));
}

/// One generation: the color is above the offset, and each color is a view of the heap.
class HighColorBarrier final : public Barrier {
 public:
  explicit HighColorBarrier(const Vm& vm) {
    const Capability fields = z_fields(vm);
    good_ = z_global(fields, "ZGlobalsForVMStructs::_ZAddressGoodMask");
    stale_ = z_global(fields, "ZGlobalsForVMStructs::_ZAddressWeakBadMask");
    const StructPtr heap = z_heap(vm, fields);
    if (fields.has("ZHeap::_forwarding_table")) {
      offset_mask_ = z_global(fields, "ZGlobalsForVMStructs::_ZAddressOffsetMask");
      map_ = open_granule_map(vm, fields, heap.embedded(fields.member("ZHeap::_forwarding_table")));
    } else {
      offset_mask_ = fields.constant("ZAddressOffsetMask");
      map_ = std::make_unique<ZForwardingMap>(
          vm, fields,
          ZGranuleMap{heap.pointer(fields.member("ZHeap::_page_table")),
                      (offset_mask_ + 1) >> kZGranuleShift});
    }
  }

  Address resolve(std::uint64_t pointer) const override {
    // Damage must not pass for a reference to whatever its low bits lead to.
    if (!is_colored_pointer(pointer)) return Address(pointer);
    const std::uint64_t offset = pointer & offset_mask_;
    return Address(good_ | ((pointer & stale_) != 0 ? map_->forward(offset) : offset));
  }

  bool objects_are_in_flux() const override { return map_->is_compacting_in_place(); }

  bool is_colored_pointer(std::uint64_t word) const override {
    const std::uint64_t color = word & ~offset_mask_;
    return color != 0 && color / 16 <= offset_mask_;
  }

  std::optional<AddressRange> heap_view() const override {
    return AddressRange{Address(good_), Address(good_ + offset_mask_ + 1)};
  }

 private:
  std::uint64_t good_;
  std::uint64_t stale_;
  std::uint64_t offset_mask_;
  std::unique_ptr<ZForwardingMap> map_;
};

/// Generational: the color is in the low 16 bits.
class LowColorBarrier final : public Barrier {
 public:
  explicit LowColorBarrier(const Vm& vm) : format_(frame_layout_of(vm).z_pointers) {
    const Capability fields = z_fields(vm);
    offset_mask_ = z_global(fields, "ZGlobalsForVMStructs::_ZAddressOffsetMask");
    good_ = format_.remap_index(z_global(fields, "ZGlobalsForVMStructs::_ZPointerLoadGoodMask"));
    // The generations are not exported. Each starts with its number and pointers to the heap's
    // allocator and page table, and has its forwarding map next.
    const StructPtr heap = z_heap(vm, fields);
    const Address allocator = heap.address_of(fields.member("ZHeap::_page_allocator"));
    const Address page_table = heap.address_of(fields.member("ZHeap::_page_table"));
    const std::uint64_t size = std::min(fields.size_of("ZHeap"), Limits::kTableEntries);
    std::array<OnlyMatch<std::uint64_t>, 2> places;
    for (std::uint64_t at = kWord; at + 4 * kWord <= size; at += kWord) {
      if (heap.pointer({at}) != allocator || heap.pointer({at + kWord}) != page_table) continue;
      const auto generation = static_cast<std::size_t>(heap.integer({at - kWord, 1}));
      if (generation < places.size()) places.at(generation).offer(at + 2 * kWord);
    }
    for (const std::size_t generation : {kYoung, kOld}) {
      if (const std::optional<std::uint64_t> at = places.at(generation).get())
        maps_.at(generation) = open_granule_map(vm, fields, heap.embedded({*at}));
    }
    if (!maps_[kYoung] || !maps_[kOld]) {
      throw InputError(FindingKind::unsupported_collector,
                       "this VM's ZGC keeps its generations in an unknown "
                       "way; `structs` and `field` still work");
    }
  }

  Address resolve(std::uint64_t pointer) const override {
    constexpr std::uint64_t kRememberedTwice = 0x30;
    if (pointer >> 16 == 0) return {};
    // Damage must not pass for a reference to whatever its middle bits lead to.
    if (!is_colored_pointer(pointer)) return Address(pointer);
    const unsigned color = format_.remap_index(pointer);
    std::uint64_t offset = pointer >> format_.shift(pointer) & offset_mask_;
    // Bit 0 of the difference is a young relocation since the pointer was stored, bit 1 an old one.
    if (const unsigned missed = color ^ good_; missed != 0) {
      const bool is_young =
          missed == 1 || (missed == 3 && (pointer & kRememberedTwice) != kRememberedTwice &&
                          maps_[kYoung]->covers(offset));
      offset = maps_[is_young ? kYoung : kOld]->forward(offset);
    }
    return Address(offset_mask_ + 1 + offset);
  }

  bool objects_are_in_flux() const override {
    return maps_[kYoung]->is_compacting_in_place() || maps_[kOld]->is_compacting_in_place();
  }

  bool is_colored_pointer(std::uint64_t word) const override {
    return format_.has_color(word) &&
           (word >> format_.shift(word) & ~offset_mask_) == offset_mask_ + 1;
  }

  std::optional<AddressRange> heap_view() const override {
    return AddressRange{Address(offset_mask_ + 1), Address(2 * (offset_mask_ + 1))};
  }

 private:
  static constexpr std::size_t kYoung = 0;
  static constexpr std::size_t kOld = 1;

  ZPointerFormat format_;
  std::uint64_t offset_mask_;
  unsigned good_;
  std::array<std::unique_ptr<ZForwardingMap>, 2> maps_;
};

}  // namespace

std::unique_ptr<Barrier> open_z_barrier(const Vm& vm, AddressRange /*heap*/) {
  if (is_generational_zgc(vm)) return std::make_unique<LowColorBarrier>(vm);
  return std::make_unique<HighColorBarrier>(vm);
}

}  // namespace vmcore::hotspot
