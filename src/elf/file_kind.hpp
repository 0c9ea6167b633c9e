#pragma once

#include "vmcore/memory/mapped_file.hpp"

namespace vmcore::elf {

/// Throws InputError, saying what the file is instead, unless it starts like a supported core.
void require_supported_core(const MappedFile& file);

}  // namespace vmcore::elf
