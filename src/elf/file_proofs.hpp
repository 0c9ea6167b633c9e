#pragma once

#include "vmcore/elf/loaded_image.hpp"
#include "vmcore/memory/process.hpp"

/// Whether a file on this machine is the one that the process had mapped.
namespace vmcore::elf {

bool is_same_library(const AddressSpace& memory, const LoadedImage& image, Bytes file);

}  // namespace vmcore::elf
