#pragma once

#include <filesystem>

#include "vmcore/cpu/cpu.hpp"

namespace vmcore::elf {

bool starts_like_elf(Bytes start);
/// Whether what starts like ELF is a program or a library, of any CPU.
bool is_elf_program(Bytes start);

/// Throws InputError, saying what the file is instead, unless it starts like a supported core.
/// `start` is the whole content, or at least its first page.
const Cpu& require_supported_core(const std::filesystem::path& path, Bytes start);

}  // namespace vmcore::elf
