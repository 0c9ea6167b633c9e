#pragma once

#include "elf/notes.hpp"
#include "vmcore/base/finding.hpp"

namespace vmcore::elf {

/// Groups the mappings that the notes name into modules, whose mappings never overlap. Where the
/// notes name none or are not whole, libraries are also found by their headers in memory. So is a
/// program that unpacked itself there, as UPX has it do.
std::vector<Module> list_modules(const Process& process, std::vector<NamedMapping> mappings,
                                 bool notes_whole, Findings& findings);

}  // namespace vmcore::elf
