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

  /// Throws InputError, with both amounts, if `needed` is more. `instead` ends the advice.
  void require(std::uint64_t needed, std::string_view purpose,
               std::string_view instead = ", or use `histogram`, which needs hardly any") const;
};

/// `root` is where /proc and /sys are.
MemoryRoom memory_room(const std::filesystem::path& root = "/");

}  // namespace vmcore
