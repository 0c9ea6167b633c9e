#include "elf/file_proofs.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

namespace vmcore::elf {
namespace {

bool lies_within(const ImageSegment& segment, Bytes file) {
  return segment.file_offset <= file.size() &&
         segment.file_size <= file.size() - segment.file_offset;
}

/// Compares the page's worth of the segment that ends it, if the core has that.
bool ends_alike(const AddressSpace& memory, const ImageSegment& segment, Bytes file) {
  const Bytes stored = file.subspan(segment.file_offset, segment.file_size)
                           .last(std::min(kSmallestPageBytes, segment.file_size));
  const Bytes dumped = memory.view(segment.range.begin + (segment.file_size - stored.size()));
  return dumped.size() < stored.size() || as_text(dumped).starts_with(as_text(stored));
}

}  // namespace

bool is_same_library(const AddressSpace& memory, const LoadedImage& image, Bytes file) {
  // The first page holds the segment sizes and, where there is one, the build id. `strip` changes
  // only the description of the section table in it.
  using Header = llvm::ELF::Elf64_Ehdr;
  const Bytes dumped = memory.view(image.base());
  const std::size_t size = std::min(kSmallestPageBytes, image.loaded_segments().front().file_size);
  if (size < sizeof(Header) || size > std::min(file.size(), dumped.size())) return false;
  const auto same = [&](std::size_t from, std::size_t to) {
    return std::memcmp(dumped.data() + from, file.data() + from, to - from) == 0;
  };
  if (!same(0, offsetof(Header, e_shoff)) || !same(sizeof(Header), size)) return false;

  const bool has_build_id = !image.build_id().empty();
  return std::ranges::all_of(image.segments(), [&](const ImageSegment& segment) {
    if (segment.type != llvm::ELF::PT_NOTE && segment.type != llvm::ELF::PT_LOAD) return true;
    if (!lies_within(segment, file)) return false;
    const bool is_evidence = segment.type == llvm::ELF::PT_NOTE ||
                             (!has_build_id && !segment.writable &&
                              segment.file_offset + segment.file_size >= 2 * kSmallestPageBytes);
    return !is_evidence || ends_alike(memory, segment, file);
  });
}

}  // namespace vmcore::elf
