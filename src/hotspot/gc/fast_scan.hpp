#pragma once

#include <span>

#include "hotspot/gc/object_decoder.hpp"

namespace vmcore::hotspot {

/// A stretch of a space whose bytes lie together, with room to read a header at its last word.
struct ScanWindow {
  /// How many readable bytes must follow the window.
  static constexpr std::uint64_t kMargin = 24;
  /// Far below SizeTable::kNeedsCare, and below any array with a negative length.
  static constexpr std::uint64_t kLargest = 1U << 28;

  Address start;
  const std::uint8_t* bytes = nullptr;
  std::uint64_t size = 0;
};

struct ScanResult {
  std::size_t objects = 0;
  std::uint64_t bytes = 0;
};

/// The hot loop. Decodes objects from the window's start until `out` is full, or it meets one
/// that needs care: an unknown or special class, or a size that leaves the window.
ScanResult scan_objects(const ObjectDecoder& objects, const ScanWindow& window,
                        std::span<HeapObject> out);

}  // namespace vmcore::hotspot
