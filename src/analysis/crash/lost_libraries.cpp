// Libraries whose code went away while it was in use.

#include <algorithm>
#include <csignal>

#include "analysis/crash/find_causes.hpp"
#include "base/only_match.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/elf/loaded_image.hpp"

namespace vmcore {
namespace {

bool has_relocated_dynamic_section(const Process& process, const Module& module) {
  const auto image = elf::LoadedImage::of(process.memory, module);
  return image && image->is_dynamic_section_relocated() == true;
}

/// Cutting a file, as cp does first, also drops the pages that the loader had changed. They are
/// read from the new file, or not at all.
bool has_lost_its_relocations(const Process& process, const Module& module, bool is_involved) {
  const AddressSpace& memory = process.memory;
  const auto has_segment = [&](const auto& is_wanted) {
    return std::ranges::any_of(module.mappings, [&](const FileMapping& mapping) {
      const Segment* segment = memory.segment_at(mapping.range.begin);
      return segment != nullptr && is_wanted(*segment);
    });
  };
  if (!module.is_elf && module.name().find(".so") == std::string_view::npos) return false;
  if (!has_segment([](const Segment& each) { return each.executable; }) ||
      !has_segment(
          [](const Segment& each) { return each.writable && each.presence == Presence::in_core; }))
    return false;
  const auto image = elf::LoadedImage::of(memory, module);
  if (!image) return is_involved && memory.try_read<std::uint64_t>(module.range.begin) == 0;
  constexpr std::uint32_t kDynamicSegment = 2;
  const auto dynamic =
      std::ranges::find(image->segments(), kDynamicSegment, &elf::ImageSegment::type);
  if (dynamic == image->segments().end() || !dynamic->writable || image->bias() == 0) return false;
  // The header is the new file's, and may describe more than the process had mapped.
  if (!module.range.contains(dynamic->range.begin)) return is_involved;
  return !image->is_dynamic_section_relocated().value_or(!is_involved);
}

/// free() writes the size of a block over its last word, which may be the end of the name.
std::optional<std::string> text_in_freed_block(const AddressSpace& memory, Address start) {
  constexpr std::uint64_t kSmallestRecord = 1024;
  constexpr std::uint64_t kLargestRecord = 1U << 20;
  std::string text;
  while (text.size() < Limits::kNameBytes && text.find('\0') == std::string::npos) {
    const auto word = memory.try_read<std::uint64_t>(start + text.size());
    if (!word) return std::nullopt;
    const bool ends_block = (start.value() + text.size()) % (2 * kWord) == 0;
    if (ends_block && *word % (2 * kWord) == 0 && *word >= kSmallestRecord &&
        *word < kLargestRecord) {
      if (!text.ends_with(".so")) text += "...";
      break;
    }
    text.append(reinterpret_cast<const char*>(&*word), kWord);
  }
  text = text.substr(0, text.find('\0'));
  return !text.empty() && escape_for_terminal(from_utf8(text)) == text ? std::optional(text)
                                                                       : std::nullopt;
}

/// The name that follows the loader's record of a library, if `bounds` is in such a record.
std::optional<std::string> library_name_after(const AddressSpace& memory, Address bounds) {
  constexpr std::uint64_t kRestOfRecord = 512;
  for (Address at = bounds + 2 * kWord; at < bounds + kRestOfRecord; at += kWord) {
    // The list of its names starts with a pointer to the text that follows that entry.
    const Address text = at + 3 * kWord;
    if (memory.try_read<Address>(at) == text) return text_in_freed_block(memory, text);
  }
  return std::nullopt;
}

/// dlclose frees glibc's link_map, which keeps the library's bounds and name until it is used
/// again.
std::optional<std::string> freed_link_map_name(const Process& process, Address pc,
                                               const std::function<bool(Address)>& is_skipped) {
  constexpr std::uint64_t kLargestLibrary = 1ULL << 30;
  OnlyMatch<std::string> name;
  for (const Segment& segment : process.memory.segments()) {
    if (!segment.writable || segment.data == nullptr || is_skipped(segment.range.begin)) continue;
    for (std::uint64_t at = 0; at + 2 * kWord <= segment.range.size(); at += kWord) {
      const auto start = load<Address>(segment.data + at);
      if (pc - start >= kLargestLibrary || start.value() % kSmallestPageBytes != 0) continue;
      const auto end = load<Address>(segment.data + at + kWord);
      if (end <= pc || end - start >= kLargestLibrary) continue;
      if (process.module_at(start) != nullptr || process.module_at(end - 1) != nullptr) continue;
      const auto found = library_name_after(process.memory, segment.range.begin + at);
      if (found && std::ranges::count(process.modules, *found, &Module::path) == 0)
        name.offer(*found);
    }
  }
  return name.is_ambiguous() ? "" : name.get();
}

/// glibc keeps each key as a sequence number, which is odd while it is in use, and a destructor.
bool is_key_destructor(const CrashedThread& crashed, Address pc) {
  if (crashed.native_frames.size() < 2 || plumbing_of(crashed.native_frames[1]) != "libc")
    return false;
  const AddressSpace& memory = crashed.process.memory;
  const auto libc =
      elf::LoadedImage::of(memory, *crashed.process.module_at(crashed.native_frames[1].pc));
  if (!libc || libc->loaded_segments().empty()) return false;
  const AddressRange data = libc->loaded_segments().back().range;
  constexpr std::uint64_t kMostBytes = 1U << 20;
  for (std::uint64_t at = 0; at < std::min(data.size(), kMostBytes); at += kWord) {
    const auto key = memory.try_read<std::array<std::uint64_t, 2>>(
        Address(align_up(data.begin.value(), kWord)) + at);
    if (key && key->at(0) % 2 == 1 && key->at(1) == pc.value()) return true;
  }
  return false;
}

/// A stray pointer hardly ever hits one of the few holes that unmapping leaves among the mappings.
bool is_in_small_hole(const AddressSpace& memory, Address address) {
  constexpr std::uint64_t kLargestHole = 256U << 20;
  const std::vector<Segment>& segments = memory.segments();
  const auto next = std::ranges::upper_bound(segments, address, {},
                                             [](const Segment& each) { return each.range.end; });
  return next != segments.begin() && next != segments.end() && address < next->range.begin &&
         next->range.begin - next[-1].range.end <= kLargestHole;
}

}  // namespace

const Module* find_rewritten_library(const CrashedThread& crashed) {
  const Process& process = crashed.process;
  // musl leaves every dynamic section as the file has it.
  if (std::ranges::none_of(process.modules, [&](const Module& each) {
        return each.name().starts_with("libc") && has_relocated_dynamic_section(process, each);
      }))
    return nullptr;
  std::vector<Address> involved{crashed.crash.fault_address().value_or(Address()),
                                crashed.native_method};
  constexpr std::size_t kMostFrames = 64;
  for (const Frame& frame : crashed.native_frames) {
    if (involved.size() < kMostFrames) involved.push_back(frame.pc);
  }
  if (crashed.crash.registers) involved.push_back(crashed.crash.registers->pc);
  for (const Address address : involved) {
    const Module* module = process.module_at(address);
    if (module != nullptr && has_lost_its_relocations(process, *module, true)) return module;
  }
  // Other code, such as the loader's, then takes offsets in the file for addresses.
  constexpr std::uint64_t kLargestOffset = 1U << 28;
  if (involved.front().value() >= kLargestOffset) return nullptr;
  for (const Module& module : process.modules) {
    if (has_lost_its_relocations(process, module, false)) return &module;
  }
  return nullptr;
}

std::optional<UnloadedLibrary> find_unloaded_library(
    const CrashedThread& crashed, const std::function<bool(Address)>& is_skipped) {
  constexpr std::uint64_t kLowestLibrary = 1ULL << 32;
  const Crash& crash = crashed.crash;
  const std::optional<Address> pc = crash.fault_address();
  if (!pc || !crash.registers || *pc != crash.registers->pc || crash.signal->number != SIGSEGV ||
      pc->value() < kLowestLibrary)
    return std::nullopt;
  if (const Module* loaded = crashed.process.module_at(*pc); loaded != nullptr && loaded->is_elf)
    return std::nullopt;
  const std::optional<std::string> name = freed_link_map_name(crashed.process, *pc, is_skipped);
  const bool is_destructor = is_key_destructor(crashed, *pc);
  const bool was_function = name || is_destructor || *pc == crashed.native_method;
  const bool was_called = crashed.native_frames.size() > 1 || crashed.native_method;
  if (!was_function && !(was_called && is_in_small_hole(crashed.process.memory, *pc)))
    return std::nullopt;
  return UnloadedLibrary{name.value_or(""), is_destructor, "", was_function};
}

}  // namespace vmcore
