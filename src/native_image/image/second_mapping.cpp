#include "native_image/image/second_mapping.hpp"

#include <algorithm>

#include "vmcore/elf/loaded_image.hpp"

namespace vmcore::native_image {
namespace {

std::vector<elf::ImageSegment> loaded_segments(const AddressSpace& memory, const Module& module) {
  for (const FileMapping& mapping : module.mappings) {
    if (mapping.file_offset != 0) continue;
    if (const auto image = elf::LoadedImage::at(memory, mapping.range.begin))
      return image->loaded_segments();
  }
  return {};
}

/// The parts of the module's mappings that the loader did not make, and that `memory` lacks.
std::vector<FileMapping> missing_parts(const AddressSpace& memory, const Module& module) {
  const std::vector<elf::ImageSegment> loaded = loaded_segments(memory, module);
  std::vector<FileMapping> parts;
  for (const FileMapping& mapping : module.mappings) {
    if (loaded.empty() || (mapping.range.begin < loaded.back().range.end &&
                           mapping.range.end > loaded.front().range.begin))
      continue;
    for (const Segment& gap : memory.gaps(mapping.range)) {
      if (gap.presence == Presence::not_dumped)
        parts.push_back({gap.range, mapping.file_offset + (gap.range.begin - mapping.range.begin)});
    }
  }
  return parts;
}

Segment patch_for(const FileMapping& part, Bytes bytes, Presence presence) {
  return {{part.range.begin, part.range.begin + std::min(part.range.size(), bytes.size())},
          presence,
          bytes.data()};
}

}  // namespace

AddressSpace with_image_heap(const AddressSpace& memory, const Module& module) {
  const std::vector<elf::ImageSegment> loaded = loaded_segments(memory, module);
  std::vector<Segment> patches;
  for (const FileMapping& part : missing_parts(memory, module)) {
    for (const elf::ImageSegment& segment : loaded) {
      const std::uint64_t offset = part.file_offset - segment.file_offset;
      if (!segment.writable || offset >= segment.file_size) continue;
      const Bytes bytes = memory.view(segment.range.begin + offset);
      if (!bytes.empty()) patches.push_back(patch_for(part, bytes, Presence::in_core));
    }
  }
  const AddressSpace from_core = memory.filled_with(patches);
  patches.clear();
  for (const FileMapping& part : missing_parts(from_core, module)) {
    if (module.file && part.file_offset < module.file->bytes().size()) {
      patches.push_back(
          patch_for(part, module.file->bytes().subspan(part.file_offset), Presence::in_file));
    }
  }
  return from_core.filled_with(patches);
}

bool lacks_image_heap(const AddressSpace& memory, const Module& module) {
  return !missing_parts(memory, module).empty();
}

}  // namespace vmcore::native_image
