#include "base/memory_room.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <sstream>

namespace vmcore {
namespace {

namespace fs = std::filesystem;

/// The number after `key` at the start of a line, or with no key the file's first.
std::optional<std::uint64_t> figure_in(const fs::path& file, std::string_view key = {}) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    std::uint64_t figure = 0;
    if (!(std::istringstream(line.substr(key.size())) >> figure)) break;
    return line.ends_with("kB") ? figure << 10 : figure;
  }
  return std::nullopt;
}

void lower(MemoryRoom& room, std::uint64_t limit, std::optional<std::uint64_t> used,
           std::string_view cap) {
  const std::uint64_t left = limit - std::min(limit, used.value_or(0));
  if (left < room.bytes) room = {left, cap};
}

void lower_to_control_groups(MemoryRoom& room, const fs::path& root) {
  struct Hierarchy {
    std::string_view controller, mount, limit, private_bytes, shared_bytes;
  };
  constexpr std::array<Hierarchy, 2> kHierarchies{
      {{"::", "sys/fs/cgroup", "memory.max", "anon ", "shmem "},
       {":memory:", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ",
        "total_shmem "}}};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const Hierarchy& each : kHierarchies) {
      const std::size_t at = line.find(each.controller);
      if (at == std::string::npos) continue;
      // Any ancestor may hold the limit, and in a container only the topmost may be visible.
      fs::path folder = root / each.mount;
      const fs::path group(line.substr(at + each.controller.size()));
      for (const fs::path& step : group) {
        folder /= step.relative_path();
        if (const auto limit = figure_in(folder / each.limit)) {
          // Files in a tmpfs, as an unpacked core may be, cannot be dropped like other cached ones.
          const fs::path use = folder / "memory.stat";
          lower(room, *limit,
                figure_in(use, each.private_bytes).value_or(0) +
                    figure_in(use, each.shared_bytes).value_or(0),
                "the memory limit of this container or control group");
        }
      }
    }
  }
}

}  // namespace

MemoryRoom memory_room(const fs::path& root) {
  MemoryRoom room;
  const fs::path machine = root / "proc/meminfo";
  if (const auto available = figure_in(machine, "MemAvailable:"))
    room = {*available + figure_in(machine, "SwapFree:").value_or(0), "this machine"};
  lower_to_control_groups(room, root);
  const std::uint64_t physical = room.bytes;
  const fs::path status = root / "proc/self/status";
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    lower(room, limit.rlim_cur, figure_in(status, "VmSize:"), "`ulimit -v`");
  if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    lower(room, limit.rlim_cur, figure_in(status, "VmData:"), "`ulimit -d`");
  room.counts_tmpfs = room.bytes == physical;
  return room;
}

}  // namespace vmcore
