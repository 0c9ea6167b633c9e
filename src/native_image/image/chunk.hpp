#pragma once

#include "native_image/image/image.hpp"
#include "vmcore/model/heap.hpp"

namespace vmcore::native_image {

/// Its region starts at the first object. An unaligned chunk holds one large object.
struct Chunk : HeapRegion {
  Address header;
  Address next;
  Address previous;
  bool is_aligned = true;
};

/// Throws CorruptData unless the header at `address` is that of such a chunk. While a thread
/// allocates from one, its header has no top, and `top_of_tlab` counts.
Chunk read_chunk(const Image& image, Address address, bool is_aligned, RegionKind kind,
                 Address top_of_tlab = {});

}  // namespace vmcore::native_image
