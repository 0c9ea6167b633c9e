#include "elf/dwarf_file.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <ranges>

#include "elf/demangle.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::elf {
namespace {

std::string without_folder(const char* path) {
  const std::string_view text = path != nullptr ? path : "";
  return from_utf8(text.substr(text.rfind('/') + 1));
}

std::string function_name(Dwarf_Die& scope) {
  Dwarf_Attribute attribute;
  for (const unsigned key : {DW_AT_linkage_name, DW_AT_name}) {
    if (const char* name = dwarf_formstring(dwarf_attr_integrate(&scope, key, &attribute)))
      return from_utf8(demangle(name));
  }
  return "??";
}

SourceFrame call_site_of(Dwarf_Die& unit, Dwarf_Die& inlined) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return {};
  return {.file = without_folder(dwarf_filesrc(files, file, nullptr, nullptr)),
          .line = static_cast<int>(line)};
}

/// Adds the inlined calls below `parent` that hold `address`, outermost first. Returns whether any
/// of its children holds it.
bool find_inlined_calls(Dwarf_Die parent, std::uint64_t address, unsigned depth,
                        std::vector<Dwarf_Die>& calls) {
  constexpr unsigned kMostDepth = 256;
  Dwarf_Die child;
  if (depth == kMostDepth || dwarf_child(&parent, &child) != 0) return false;
  do {
    if (dwarf_haspc(&child, address) > 0) {
      if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) calls.push_back(child);
      find_inlined_calls(child, address, depth + 1, calls);
      return true;
    }
    if (dwarf_tag(&child) == DW_TAG_namespace &&
        find_inlined_calls(child, address, depth + 1, calls))
      return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

std::vector<SourceFrame> source_in_unit(Dwarf_Die& unit, std::uint64_t address) {
  Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
  if (line == nullptr) return {};
  std::vector<SourceFrame> frames{{.file = without_folder(dwarf_linesrc(line, nullptr, nullptr))}};
  dwarf_lineno(line, &frames.back().line);
  std::vector<Dwarf_Die> calls;
  find_inlined_calls(unit, address, 0, calls);
  for (Dwarf_Die& call : calls | std::views::reverse) {
    frames.back().inlined_function = function_name(call);
    frames.push_back(call_site_of(unit, call));
  }
  return frames;
}

}  // namespace

DwarfFile::DwarfFile(const MappedFile* file) {
  const int descriptor = file != nullptr ? open(file->path().c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0) return;
  dwarf_ = dwarf_begin(descriptor, DWARF_C_READ);
  // It has mapped the file by now.
  if (dwarf_ != nullptr) elf_cntl(dwarf_getelf(dwarf_), ELF_C_FDREAD);
  close(descriptor);
}

DwarfFile::~DwarfFile() {
  dwarf_end(dwarf_);
}

Dwarf_CFI_s* DwarfFile::call_frames() const {
  const std::scoped_lock lock(mutex_);
  return dwarf_getcfi(dwarf_);
}

std::vector<SourceFrame> DwarfFile::source_at(std::uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  // Clang writes no index of addresses, so each unit is asked.
  Dwarf_CU* each = nullptr;
  Dwarf_Die unit;
  while (dwarf_get_units(dwarf_, each, &each, nullptr, nullptr, &unit, nullptr) == 0) {
    if (dwarf_haspc(&unit, address) > 0) return source_in_unit(unit, address);
  }
  return {};
}

}  // namespace vmcore::elf
