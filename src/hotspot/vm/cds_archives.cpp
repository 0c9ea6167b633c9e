#include "vmcore/base/core_limits.hpp"
#include "vmcore/hotspot/hotspot.hpp"

namespace vmcore::hotspot {
namespace {

bool has_archive_name(std::string_view path) {
  return path.ends_with(".jsa") || path.ends_with(".aot");
}

/// The first word holds the magic number, and a checksum that covers all the content.
std::optional<std::uint64_t> archive_identity(Bytes file) {
  return elf::is_class_archive(file) ? std::optional(load<std::uint64_t>(file.data()))
                                     : std::nullopt;
}

/// Adds the identity of each archive header that the object at `holder` points to.
void add_headers_held_by(const AddressSpace& memory, Address holder,
                         std::set<std::uint64_t>& identities) {
  constexpr std::size_t kHolderWords = 8;
  const auto words = memory.try_read<std::array<Address, kHolderWords>>(holder);
  if (!words) return;
  for (const Address header : *words) {
    // In JDK 8 a vtable pointer comes first.
    for (const Address start : {header, header + kWord}) {
      if (const auto identity = archive_identity(memory.view(start))) identities.insert(*identity);
    }
  }
}

std::set<std::uint64_t> opened_archives(const AddressSpace& memory,
                                        const elf::LoadedImage& libjvm) {
  // The VM reads each header into the C heap, two pointers away from one of its statics. Its
  // field table cannot lead there: that omits the dynamic archive, and is read after this.
  std::set<std::uint64_t> identities;
  std::uint64_t budget = CoreLimits::kStaticBytes / kWord;
  for (const elf::ImageSegment& segment : libjvm.loaded_segments()) {
    if (!segment.writable) continue;
    const Address zeroed((segment.range.begin + segment.file_size).value() / kWord * kWord);
    for (Address at = zeroed; at < segment.range.end && budget != 0; at += kWord, --budget) {
      const Address holder = memory.try_read<Address>(at).value_or(Address());
      if (holder) add_headers_held_by(memory, holder, identities);
    }
  }
  return identities;
}

}  // namespace

constinit const elf::ArchiveFormat kCdsArchives{has_archive_name, archive_identity,
                                                opened_archives};

}  // namespace vmcore::hotspot
