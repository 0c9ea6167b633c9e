#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <string_view>

namespace vmcore {

/// How much more private memory this process can take before it is refused any, or killed.
struct MemoryRoom {
  std::uint64_t bytes = std::numeric_limits<std::uint64_t>::max();
  std::string_view cap;  ///< what sets that bound
  bool counts_tmpfs = true;
};

/// `root` is where /proc and /sys are.
MemoryRoom memory_room(const std::filesystem::path& root = "/");

}  // namespace vmcore
