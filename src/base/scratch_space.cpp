#include "base/scratch_space.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace vmcore {

std::filesystem::path scratch_folder() {
  // Not /tmp, which is often a small tmpfs.
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

int open_scratch_file() {
  std::string name = scratch_folder() / "vmcore-analyze-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file >= 0) unlink(name.c_str());
  return file;
}

std::uint64_t disk_room(int file) {
  constexpr std::uint64_t kMostSpared = 256U << 20;
  struct statfs disk{};
  if (fstatfs(file, &disk) != 0 || disk.f_blocks == 0) return UINT64_MAX;
  const auto block = static_cast<std::uint64_t>(disk.f_bsize);
  const std::uint64_t available = disk.f_bavail * block;
  return available - std::min({available, disk.f_blocks * block / 20, kMostSpared});
}

bool lies_in_memory(int file) {
  struct statfs disk{};
  return fstatfs(file, &disk) == 0 && (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC);
}

}  // namespace vmcore
