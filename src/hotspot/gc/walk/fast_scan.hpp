#pragma once

#include <span>

#include "hotspot/gc/region_marks.hpp"
#include "hotspot/objects/object_decoder.hpp"

namespace vmcore::hotspot {

/// An object this large leaves the hot loop, to be checked for having swallowed others.
inline constexpr std::uint64_t kLargeObjectBytes = 4096;

/// A stretch of a space whose bytes lie together, with room to read a header at its last word.
struct ScanWindow {
  Address start;
  const std::uint8_t* bytes = nullptr;
  std::uint64_t size = 0;
};

struct ScanResult {
  std::size_t objects = 0;
  std::uint64_t bytes = 0;  ///< from the window's start to the next object
};

/// The hot loop. Decodes objects from the window's start until `out` is full, or it meets one
/// that needs care: an unknown or special class, a large object, or one that leaves the window.
/// With `marks`, it goes from one marked object to the next, and first lists enough of them to
/// fill `out`, which must not be empty.
ScanResult scan_objects(const ObjectDecoder& objects, const ScanWindow& window,
                        const RegionMarks* marks, std::span<HeapObject> out);

}  // namespace vmcore::hotspot
