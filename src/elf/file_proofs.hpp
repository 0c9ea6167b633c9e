#pragma once

#include <set>

#include "vmcore/elf/loaded_image.hpp"
#include "vmcore/memory/process.hpp"

/// Whether a file on this machine is the one that the process had mapped.
namespace vmcore::elf {

bool is_same_library(const AddressSpace& memory, const LoadedImage& image, Bytes file);

/// The first word of a CDS archive: its magic number, and a checksum that covers all its content.
/// Nothing for any other file.
std::optional<std::uint64_t> archive_identity(Bytes file);

/// The identities of the CDS archives that the VM in `libjvm` has opened.
std::set<std::uint64_t> opened_archives(const AddressSpace& memory, const LoadedImage& libjvm);

}  // namespace vmcore::elf
