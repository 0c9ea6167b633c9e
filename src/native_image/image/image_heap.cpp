#include "native_image/image/image_heap.hpp"

#include <algorithm>

#include "vmcore/memory/memory_window.hpp"

namespace vmcore::native_image {
namespace {

/// The first unaligned chunk follows the last aligned one, perhaps on a page of its own. So may a
/// chunk of the collected heap, but that is in a space.
std::optional<Chunk> unaligned_chunk_after(const Image& image, Address end) {
  for (const std::uint64_t alignment : {kWord, kSmallestPageBytes, kLargestPageBytes}) {
    const Address address(align_up(end.value(), alignment));
    std::optional<Chunk> chunk;
    Findings().attempt("a chunk", [&] {
      if (!image.chunk_at(address).has_space)
        chunk = read_chunk(image, address, false, RegionKind::archive);
    });
    if (chunk && (image.word(chunk->start) & kUnalignedFlag) != 0) return chunk;
  }
  return std::nullopt;
}

}  // namespace

ImageHeap::ImageHeap(const Image& image, Findings& findings) : image_(image) {
  read_chunks(findings);
  // Any class or table may be in a part that is missing, up to the last chunk's successor.
  const Address end = chunks_.back().next ? chunks_.back().next + kWord : chunks_.back().top;
  for (const Segment& gap : image.memory->gaps({image.first_chunk, end})) {
    if (gap.presence == Presence::cut_off) image.memory->fault(gap.range.begin, kWord);
  }
  for (const Chunk& chunk : chunks_) index_objects(chunk);
}

void ImageHeap::read_chunks(Findings& findings) {
  const auto add_rest_of_list = [&] {
    while (const Address next = chunks_.back().next) {
      if (next < chunks_.back().end || next - image_.base > UINT32_MAX) {
        throw CorruptData(chunks_.back().header, fmt::format("the chunk at {} is followed by {}",
                                                             chunks_.back().header, next));
      }
      chunks_.push_back(read_chunk(image_, next, chunks_.back().is_aligned, RegionKind::archive));
    }
  };
  chunks_.push_back(read_chunk(image_, image_.first_chunk, true, RegionKind::archive));
  findings.attempt(
      "the chunks of the image heap",
      [&] {
        add_rest_of_list();
        if (const std::optional<Chunk> first = unaligned_chunk_after(image_, chunks_.back().end)) {
          chunks_.push_back(*first);
          add_rest_of_list();
        }
      },
      FindingKind::bad_region);
}

/// Damage is reported by the heap's walk. This only gets past it.
void ImageHeap::index_objects(const Chunk& chunk) {
  constexpr std::uint64_t kSmallestTable = 256;
  MemoryWindow headers(*image_.memory);
  MemoryWindow hubs(*image_.memory);
  const std::uint64_t class_hub = image_.class_hub - image_.base;
  for (Address object = chunk.start; object < chunk.top;) {
    const std::uint8_t* header = headers.find(object, kWord);
    if (header == nullptr) return;
    const std::uint64_t offset = load<std::uint64_t>(header) & ~kHeaderFlags;
    const Address hub = image_.base + offset;
    const std::uint8_t* fields = hubs.find(hub, image_.layout_offset + sizeof(LayoutWord));
    std::uint64_t bytes = 0;
    if (fields != nullptr && (load<std::uint64_t>(fields) & ~kHeaderFlags) == class_hub) {
      const auto layout = load<LayoutWord>(fields + image_.layout_offset);
      const std::uint8_t* length = headers.find(object + kLengthOffset, 4);
      if (layout.has_objects() && length != nullptr)
        bytes = layout.bytes_with(load<std::uint32_t>(length));
    }
    if (bytes == 0 || bytes > chunk.top - object) {
      if (!chunk.is_aligned) return;
      object += kWord;
      continue;
    }
    if (hub == image_.class_hub) {
      hubs_.push_back(object);
    } else if (hub == image_.byte_array_hub) {
      if (bytes >= kSmallestTable) large_byte_arrays_.push_back(object);
    } else if (hub != image_.string_hub) {
      others_.push_back(
          {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(object - image_.base)});
    }
    object += bytes;
  }
}

std::vector<Address> ImageHeap::instances_of(Address hub) const {
  std::vector<Address> found;
  for (const Placed& each : others_) {
    if (each.hub == hub - image_.base) found.push_back(image_.base + each.object);
  }
  return found;
}

std::vector<Address> ImageHeap::without_referrers(std::vector<Address> objects) const {
  std::ranges::sort(objects);
  std::vector<bool> is_held(objects.size());
  for (const Placed& each : others_) {
    const Address holder = image_.base + each.object;
    const Bytes bytes = image_.memory->view(holder);
    const std::uint64_t size = std::min(image_.size_of(holder), bytes.size());
    for (std::uint64_t at = kWord; at + kWord <= size; at += kWord) {
      const Address target = image_.decode(load<std::uint64_t>(&bytes[at]));
      const auto found = std::ranges::lower_bound(objects, target);
      if (found != objects.end() && *found == target) is_held[found - objects.begin()] = true;
    }
  }
  std::vector<Address> free;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (!is_held[i]) free.push_back(objects[i]);
  }
  return free;
}

}  // namespace vmcore::native_image
