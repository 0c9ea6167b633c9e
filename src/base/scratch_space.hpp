#pragma once

#include <cstdint>
#include <filesystem>

namespace vmcore {

/// Where large temporary files go: TMPDIR, or else /var/tmp.
std::filesystem::path scratch_folder();

/// Creates a file there that has no name, so that nothing is left behind however the program ends.
/// Returns its descriptor, or -1 with errno set.
int open_scratch_file();

/// How much more the disk of this open file may take. Its last part is left to other programs.
std::uint64_t disk_room(int file);

/// Whether this open file is kept in memory, as in a tmpfs.
bool lies_in_memory(int file);

}  // namespace vmcore
