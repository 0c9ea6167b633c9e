#include "native_image/image/chunk.hpp"

#include "vmcore/base/error.hpp"

namespace vmcore::native_image {
namespace {

/// Older VMs have one card before it. Newer ones have a card for each 512 bytes, and then the
/// object's offset.
Address large_object_in(const Image& image, Address chunk, Address top) {
  constexpr std::uint64_t kCardBytes = 512;
  constexpr std::uint64_t kSlack = 256;
  const std::uint64_t after_header = image.previous_offset + 3 * kWord;
  for (std::uint64_t offset = after_header; offset < after_header + kSlack; offset += kWord) {
    if (image.hub_of(chunk + offset)) return chunk + offset;
  }
  const std::uint64_t cards = (top - chunk) / kCardBytes;
  for (std::uint64_t offset = align_up(after_header + cards - cards / kSlack, kWord);
       offset < after_header + cards + kSlack; offset += kWord) {
    if (image.word(chunk + offset - kWord) == offset) return chunk + offset;
  }
  // Its header is damaged.
  return chunk + after_header + (image.word(chunk + after_header) > UINT8_MAX ? 0 : kWord);
}

}  // namespace

Chunk read_chunk(const Image& image, Address address, bool is_aligned, RegionKind kind,
                 Address top_of_tlab) {
  constexpr std::uint64_t kLargestObject = std::uint64_t{1} << 35;
  ChunkHeader header = image.chunk_at(address);
  if (!header.top) header.top = top_of_tlab;
  const std::uint64_t bytes = header.end - address;
  const bool fits = is_aligned
                        ? address.value() % image.chunk_bytes == 0 && bytes <= image.chunk_bytes
                        : address.value() % kWord == 0 && bytes < kLargestObject;
  Chunk chunk{{address + image.first_object_offset, header.top, header.end, kind,
               kind == RegionKind::eden || kind == RegionKind::survivor ? Generation::young
                                                                        : Generation::old},
              address,
              header.next,
              header.previous,
              is_aligned};
  if (fits && !is_aligned && address < header.top && header.top <= header.end)
    chunk.start = large_object_in(image, address, header.top);
  if (!fits || chunk.start < address || chunk.top < chunk.start || chunk.end < chunk.top ||
      chunk.top.value() % kWord != 0) {
    throw CorruptData(address, fmt::format("the chunk at {} has its top at {} and its end at {}",
                                           address, header.top, header.end));
  }
  return chunk;
}

}  // namespace vmcore::native_image
