#pragma once

#include <functional>

#include "model/reference_decoder.hpp"
#include "vmcore/base/lazy.hpp"
#include "vmcore/memory/memory_window.hpp"
#include "vmcore/model/object_links.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// Each class's LinkMap, built on first use. Safe to share between threads.
class LinkMaps {
 public:
  /// A class whose fields cannot be read gets an empty map, and a finding.
  /// `is_object`, if given, picks the conservative links that count.
  LinkMaps(const Runtime& runtime, Findings& findings, std::function<bool(Address)> is_object = {})
      : runtime_(runtime),
        findings_(findings),
        is_object_(std::move(is_object)),
        maps_(runtime.classes().size()) {}

  const LinkMap& of(ClassId id) const;
  const Runtime& runtime() const { return runtime_; }
  Findings& findings() const { return findings_; }
  bool counts(const HiddenLink& link) const {
    return !link.conservative || !is_object_ || is_object_(link.target);
  }

 private:
  const Runtime& runtime_;
  Findings& findings_;
  std::function<bool(Address)> is_object_;
  std::vector<Lazy<LinkMap>> maps_;
};

/// A reference as a LinkScanner finds it. Nothing has checked that an object is at `target`.
struct Link {
  Address target;
  std::uint64_t offset = 0;  ///< in the holder; zero for the link to its class, or a hidden one
  Strength strength = Strength::strong;
  const HiddenLink* hidden = nullptr;  ///< valid during the visit only
};

/// One thread's way to the references of objects.
class alignas(64) LinkScanner {
 public:
  explicit LinkScanner(const LinkMaps& maps);

  const LinkMap& map_of(ClassId id) {
    const LinkMap*& map = maps_[id];
    if (map == nullptr) [[unlikely]]
      map = &shared_->of(id);
    return *map;
  }

  /// Calls `visit(Link)` for each reference of the object that is not null.
  template <class Visit>
  void scan(const HeapObject& object, const Visit& visit) {
    const LinkMap& map = map_of(object.class_id);
    if (map.mirror) visit(Link{map.mirror});
    if (map.first_element != 0) return scan_elements(object, map.first_element, visit);
    if (map.fields.empty() && map.referent == 0 && !map.has_hidden_links) return;

    const std::uint8_t* bytes = bytes_of(object.address, object.bytes);
    const auto follow = [&](std::uint32_t offset, Strength strength) {
      const Address target = decoder_.target_at(bytes + offset, object.address + offset);
      if (target) visit(Link{target, offset, strength});
      return static_cast<bool>(target);
    };
    for (const std::uint32_t offset : map.fields) follow(offset, Strength::strong);
    if (map.referent != 0) [[unlikely]] {
      if (!follow(map.referent, map.referent_strength) && map.discovered != 0)
        follow(map.discovered, Strength::strong);
    }
    if (map.has_hidden_links) [[unlikely]] {
      for (const HiddenLink& each : links_->hidden_links(object, shared_->findings())) {
        if (shared_->counts(each)) visit(Link{each.target, 0, Strength::strong, &each});
      }
    }
  }

 private:
  template <class Visit>
  void scan_elements(const HeapObject& array, std::uint64_t first, const Visit& visit) {
    const std::uint8_t* header = bytes_of(array.address, decoder_.array_header_bytes());
    if (decoder_.is_split(header, array.address + first)) [[unlikely]] {
      for (const AddressRange range : split_elements(array)) {
        scan_range(range, first, visit);
        first += range.size();
      }
      return;
    }
    const std::uint64_t end =
        std::min(first + std::uint64_t{decoder_.length_of(header)} * decoder_.width(), array.bytes);
    scan_range({array.address + first, array.address + end}, first, visit);
  }

  /// `offset` is where the range would start if its array were whole.
  template <class Visit>
  [[gnu::always_inline]] void scan_range(AddressRange range, std::uint64_t offset,
                                         const Visit& visit) {
    // In pieces, so that one that spans segments is never copied whole.
    constexpr std::uint64_t kPiece = 1U << 16;
    for (std::uint64_t start = 0; start < range.size(); start += kPiece) {
      const std::uint64_t size = std::min(kPiece, range.size() - start);
      const std::uint8_t* bytes = bytes_of(range.begin + start, size);
      for (std::uint64_t at = 0; at + decoder_.width() <= size; at += decoder_.width()) {
        if (const Address target = decoder_.target_at(bytes + at, range.begin + start + at))
          visit(Link{target, offset + start + at});
      }
    }
  }

  std::vector<AddressRange> split_elements(const HeapObject& array) const;

  /// Valid until the next call. What the core lacks reads as nulls, with a finding.
  const std::uint8_t* bytes_of(Address address, std::uint64_t size) {
    const std::uint8_t* bytes = memory_.find(address, size);
    return bytes != nullptr ? bytes : gather(address, size);
  }
  const std::uint8_t* gather(Address address, std::uint64_t size);

  const LinkMaps* shared_;
  const ObjectLinks* links_;
  ReferenceDecoder decoder_;
  MemoryWindow memory_;
  std::vector<const LinkMap*> maps_;
  std::vector<std::uint8_t> gathered_;
};

}  // namespace vmcore
