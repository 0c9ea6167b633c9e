#include "elf/module_list.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <map>
#include <set>

#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/core_limits.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore::elf {
namespace {

/// The path of each library that the loader lists, by the address of its dynamic section.
void read_loader_list(const AddressSpace& memory, Address debug,
                      std::map<Address, std::string>& paths) {
  struct LinkMap {
    Address bias, name, dynamic, next;
  };
  ChainGuard guard("the loader's list", CoreLimits::kLibraries);
  for (Address node = memory.pointer(debug + kWord); guard.visit(node);) {
    const auto entry = memory.read<LinkMap>(node);
    Findings unnamed;
    unnamed.attempt(
        "a path", [&] { paths[entry.dynamic] = memory.c_string(entry.name, Limits::kNameBytes); });
    node = entry.next;
  }
}

std::vector<LoadedImage> images_in(const AddressSpace& memory) {
  std::vector<LoadedImage> images;
  for (const Segment& segment : memory.segments()) {
    if (images.size() > CoreLimits::kLibraries) break;
    if (!images.empty() && images.back().maps_header_again_at(segment.range.begin)) continue;
    if (auto image = LoadedImage::at(memory, segment.range.begin)) images.push_back(*image);
  }
  return images;
}

void add_mappings_of(const LoadedImage& image, std::string_view name, std::uint64_t page_bytes,
                     std::vector<NamedMapping>& mappings) {
  for (const ImageSegment& loaded : image.loaded_segments()) {
    const std::uint64_t lead = loaded.file_offset % page_bytes;
    const Address end(align_up((loaded.range.begin + loaded.file_size).value(), page_bytes));
    mappings.push_back({name, {{loaded.range.begin - lead, end}, loaded.file_offset - lead}});
  }
}

/// A program that no file backs at its start, and whose data is in place. The vDSO has no data.
std::optional<LoadedImage> find_unpacked_program(const AddressSpace& memory,
                                                 const std::vector<NamedMapping>& mappings) {
  // UPX may keep the code in a file of memory, in which the header can lie too.
  std::set<Address> in_files;
  for (const NamedMapping& each : mappings) {
    if (!each.path.starts_with("/memfd:upx")) in_files.insert(each.mapping.range.begin);
  }
  const auto is_data_in_place = [&](const ImageSegment& loaded) {
    const Segment* last = memory.segment_at(loaded.range.end - 1);
    return loaded.writable && last != nullptr && last->writable;
  };
  for (const Segment& segment : memory.segments()) {
    if (segment.writable || segment.data == nullptr || in_files.contains(segment.range.begin))
      continue;
    auto image = LoadedImage::at(memory, segment.range.begin);
    if (image && std::ranges::any_of(image->loaded_segments(), is_data_in_place)) return image;
  }
  return std::nullopt;
}

void add_unpacked_program(const Process& process, std::vector<NamedMapping>& mappings) {
  const std::optional<LoadedImage> image = find_unpacked_program(process.memory, mappings);
  if (!image) return;
  const AddressRange range{image->base(), image->loaded_segments().back().range.end};
  std::erase_if(mappings,
                [&](const NamedMapping& each) { return range.contains(each.mapping.range.begin); });
  add_mappings_of(*image, process.name, process.page_bytes, mappings);
}

/// Adds the mappings of the libraries in memory. `names` keeps their paths alive.
void discover_libraries(const Process& process, std::vector<NamedMapping>& mappings,
                        std::map<Address, std::string>& names) {
  const AddressSpace& memory = process.memory;
  const std::vector<LoadedImage> images = images_in(memory);
  Findings optional;
  std::map<Address, std::string> listed;
  for (const LoadedImage& image : images) {
    Address debug;
    optional.attempt("a dynamic section", [&] { debug = image.loader_debug(); });
    if (!debug) continue;
    optional.attempt("the loader's list", [&] { read_loader_list(memory, debug, listed); });
    break;
  }
  for (const LoadedImage& image : images) {
    const auto dynamic =
        std::ranges::find(image.segments(), llvm::ELF::PT_DYNAMIC, &ImageSegment::type);
    std::string& name = names[image.base()];
    if (dynamic != image.segments().end()) name = listed[dynamic->range.begin];
    if (name.empty()) optional.attempt("a library's name", [&] { name = image.soname(); });
    if (name.empty()) name = fmt::format("[image at {}]", image.base());
    add_mappings_of(image, name, process.page_bytes, mappings);
  }
}

/// A file can be mapped twice, as a library and as data, and each copy starts at offset 0. But
/// so does every segment of a small library that lld has linked.
bool starts_another_copy(const AddressSpace& memory, const Module& module,
                         const FileMapping& mapping) {
  if (mapping.file_offset != 0) return false;
  const auto image = LoadedImage::of(memory, module);
  return image ? !image->maps_header_again_at(mapping.range.begin)
               : module.range.end != mapping.range.begin;
}

Module module_starting_with(const NamedMapping& first) {
  constexpr std::string_view kDeleted = " (deleted)";
  Module module{.deleted = first.path.ends_with(kDeleted), .range = first.mapping.range};
  module.path = first.path.substr(0, first.path.size() - (module.deleted ? kDeleted.size() : 0));
  return module;
}

std::vector<Module> group_mappings(const AddressSpace& memory, std::vector<NamedMapping> mappings) {
  std::ranges::stable_sort(mappings, {},
                           [](const NamedMapping& each) { return each.mapping.range.begin; });
  std::vector<Module> modules;
  std::map<std::string_view, std::size_t> latest;
  Address covered;
  for (const NamedMapping& each : mappings) {
    if (each.mapping.range.empty() || each.mapping.range.begin < covered) continue;
    covered = each.mapping.range.end;
    const auto [known, is_new] = latest.try_emplace(each.path);
    if (is_new || starts_another_copy(memory, modules[known->second], each.mapping)) {
      known->second = modules.size();
      modules.push_back(module_starting_with(each));
    }
    modules[known->second].mappings.push_back(each.mapping);
    modules[known->second].range.end = covered;
  }
  return modules;
}

/// For a file whose headers the core has lost. Old class archives hold code too, but map no header.
bool holds_code(const AddressSpace& memory, const Module& module) {
  const std::string_view start = as_text(memory.view(module.range.begin));
  return module.mappings.front().file_offset == 0 &&
         (start.size() < kSmallestPageBytes || start.starts_with(llvm::ELF::ElfMagic)) &&
         std::ranges::any_of(module.mappings, [&](const FileMapping& mapping) {
           const Segment* segment = memory.segment_at(mapping.range.begin);
           return segment != nullptr && segment->executable;
         });
}

}  // namespace

std::vector<Module> list_modules(const Process& process, std::vector<NamedMapping> mappings,
                                 bool notes_whole, Findings& findings) {
  std::map<Address, std::string> discovered_names;
  const AddressSpace& memory = process.memory;
  if (mappings.empty() || !notes_whole) {
    discover_libraries(process, mappings, discovered_names);
  } else {
    add_unpacked_program(process, mappings);
  }
  std::vector<Module> modules = group_mappings(memory, std::move(mappings));

  std::uint64_t libraries = 0;
  for (Module& module : modules) {
    const auto image = LoadedImage::of(memory, module);
    if (!image && !holds_code(memory, module)) continue;
    if (++libraries > CoreLimits::kLibraries) {
      findings.add({FindingKind::too_many_libraries, Severity::inconclusive, module.range.begin,
                    fmt::format("only the first {} libraries were read",
                                with_commas(CoreLimits::kLibraries))});
      break;
    }
    module.is_elf = true;
    if (image) module.build_id = image->build_id();
  }
  return modules;
}

}  // namespace vmcore::elf
