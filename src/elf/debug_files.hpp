#pragma once

#include "vmcore/memory/process.hpp"

namespace vmcore::elf {

/// The separate debug file of a library, found as gdb finds it: by build id, then by debug link.
/// Null unless one is proven to belong to it.
std::shared_ptr<const MappedFile> find_debug_file(const Process& process, const Module& module);

/// Empty if the file has no such section, or is no ELF file.
Bytes section_of(const MappedFile& file, std::string_view name);

}  // namespace vmcore::elf
