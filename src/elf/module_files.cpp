#include "elf/module_files.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

#include "vmcore/elf/loaded_image.hpp"

namespace vmcore::elf {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kPage = 4096;
constexpr std::string_view kLibjvm = "libjvm.so";

/// --libjvm may name the library, its folder, or the JDK that holds it.
fs::path resolve_libjvm(const fs::path& given) {
  std::error_code ignored;
  if (!fs::is_directory(given, ignored)) return given;
  for (const char* folder :
       {".", "lib/server", "jre/lib/amd64/server", "lib/amd64/server", "lib/jvm/lib/server"}) {
    if (fs::exists(given / folder / kLibjvm, ignored)) return given / folder / kLibjvm;
  }
  throw InputError("missing_file", fmt::format("{} holds no {}; give --libjvm the library itself",
                                               given.string(), kLibjvm));
}

std::vector<fs::path> candidate_paths(const Module& module, const FileSearch& search,
                                      const fs::path& core) {
  std::vector<fs::path> paths;
  if (!search.libjvm.empty()) {
    // The CDS archive lies beside the library.
    paths.push_back(module.name() == kLibjvm ? search.libjvm
                                             : search.libjvm.parent_path() / module.name());
  }
  if (!search.sysroot.empty()) {
    paths.push_back(search.sysroot / fs::path(module.path).relative_path());
  }
  if (module.path.starts_with('/')) paths.emplace_back(module.path);
  paths.push_back(core.parent_path() / module.name());
  return paths;
}

/// The first page holds the segment sizes and, where there is one, the build id. `strip` changes
/// only the description of the section table in it.
bool is_same_library(const AddressSpace& memory, const Module& module, const LoadedImage& image,
                     Bytes file) {
  using Header = llvm::ELF::Elf64_Ehdr;
  const Bytes dumped = memory.view(module.range.begin);
  const std::size_t size =
      std::min({kPage, dumped.size(), image.loaded_segments().front().file_size});
  if (file.size() < size || size < sizeof(Header)) return false;
  const auto same = [&](std::size_t from, std::size_t to) {
    return std::memcmp(dumped.data() + from, file.data() + from, to - from) == 0;
  };
  if (!same(0, offsetof(Header, e_shoff)) || !same(sizeof(Header), size)) return false;
  return std::ranges::all_of(image.segments(), [&](const ImageSegment& segment) {
    if (segment.type != llvm::ELF::PT_NOTE && segment.type != llvm::ELF::PT_LOAD) return true;
    if (segment.file_offset > file.size() ||
        segment.file_size > file.size() - segment.file_offset) {
      return false;
    }
    const Bytes notes = memory.view(segment.range.begin);
    return segment.type == llvm::ELF::PT_LOAD || notes.size() < segment.file_size ||
           std::ranges::equal(notes.first(segment.file_size),
                              file.subspan(segment.file_offset, segment.file_size));
  });
}

/// A data file such as the CDS archive has no build id in memory. But the process changes few
/// words of the part that was dumped, while in another archive nearly all of them move.
bool is_same_data(const AddressSpace& memory, const Module& module, Bytes file) {
  constexpr std::uint64_t kSampleBytes = 1U << 20;
  constexpr std::uint64_t kFewestWords = 4096;
  std::uint64_t compared = 0;
  std::uint64_t equal = 0;
  for (const FileMapping& mapping : module.mappings) {
    if (mapping.file_offset >= file.size()) return false;
    const Bytes dumped = memory.view(mapping.range.begin);
    const Bytes stored = file.subspan(mapping.file_offset);
    const std::uint64_t size =
        std::min({dumped.size(), stored.size(), mapping.range.size(), kSampleBytes});
    for (std::uint64_t at = 0; at + kWord <= size && compared < kSampleBytes; at += kWord) {
      const auto word = load<std::uint64_t>(&stored[at]);
      compared += word != 0 ? 1 : 0;
      equal += word != 0 && word == load<std::uint64_t>(&dumped[at]) ? 1 : 0;
    }
  }
  return compared >= kFewestWords && equal >= compared / 4 * 3;
}

void add_patch(AddressRange range, std::uint64_t offset, Bytes file,
               std::vector<Segment>& patches) {
  if (offset >= file.size()) return;
  range.end = range.begin + std::min<std::uint64_t>(range.size(), file.size() - offset);
  patches.push_back({range, Presence::in_file, file.data() + offset});
}

/// Only what the process cannot have changed may come from the file.
void add_patches(const AddressSpace& memory, const Module& module,
                 const std::optional<LoadedImage>& image, std::vector<Segment>& patches) {
  const Bytes file = module.file->bytes();
  if (image) {
    for (const ImageSegment& segment : image->loaded_segments()) {
      if (segment.writable) continue;
      add_patch({segment.range.begin, segment.range.begin + segment.file_size}, segment.file_offset,
                file, patches);
    }
    return;
  }
  // A private mapping that was written to is dumped, so one that was left out equals its file.
  for (const FileMapping& mapping : module.mappings) {
    for (const Segment& gap : memory.gaps(mapping.range)) {
      if (gap.presence == Presence::cut_off) continue;
      add_patch(gap.range, mapping.file_offset + (gap.range.begin - mapping.range.begin), file,
                patches);
    }
  }
}

void find_file(const Process& process, Module& module, const std::optional<LoadedImage>& image,
               const FileSearch& search) {
  for (const fs::path& path : candidate_paths(module, search, process.core->path())) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) continue;
    std::shared_ptr<const MappedFile> file;
    Findings unreadable;
    if (!unreadable.attempt("a file", [&] { file = std::make_shared<MappedFile>(path); })) continue;
    if (image ? is_same_library(process.memory, module, *image, file->bytes())
              : is_same_data(process.memory, module, file->bytes())) {
      module.file = std::move(file);
      return;
    }
    if (module.rejected_path.empty()) module.rejected_path = path.string();
  }
}

FileSearch checked(FileSearch search) {
  std::error_code ignored;
  if (!search.sysroot.empty() && !fs::is_directory(search.sysroot, ignored)) {
    throw InputError("missing_file", fmt::format("--sysroot {} is not a directory; check the path",
                                                 search.sysroot.string()));
  }
  if (!search.libjvm.empty()) search.libjvm = MappedFile(resolve_libjvm(search.libjvm)).path();
  return search;
}

}  // namespace

void attach_module_files(Process& process, const FileSearch& search, Findings& findings,
                         const Log& log) {
  const FileSearch places = checked(search);
  std::vector<Segment> patches;
  std::vector<Segment> mapped;
  for (Module& module : process.modules) {
    const auto image = LoadedImage::at(process.memory, module.range.begin);
    module.is_elf = image.has_value();
    if (image) module.build_id = image->build_id();
    bool lacks_bytes = false;
    for (const FileMapping& mapping : module.mappings) {
      mapped.push_back({mapping.range, Presence::not_dumped});
      lacks_bytes = lacks_bytes || !process.memory.gaps(mapping.range).empty();
    }
    if (!image && !lacks_bytes) continue;

    find_file(process, module, image, places);
    if (module.file) add_patches(process.memory, module, image, patches);
    if (image && !module.rejected_path.empty()) {
      log("{} is not proven to be the file that the process mapped", module.rejected_path);
    }
    if (module.name() == kLibjvm && !places.libjvm.empty() &&
        module.rejected_path == places.libjvm) {
      findings.add({"other_build", Severity::note, Address(),
                    fmt::format("{} is another build than the process ran, and was not used",
                                module.rejected_path)});
    }
  }
  // gcore leaves no segment for a mapping that it skips; the note still says it was there.
  process.memory = process.memory.filled_with(mapped).filled_with(patches);
}

}  // namespace vmcore::elf
