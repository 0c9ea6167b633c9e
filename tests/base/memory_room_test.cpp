#include "base/memory_room.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "elf/core_builder.hpp"
#include "vmcore/base/error.hpp"

namespace vmcore {
namespace {

MemoryRoom room_with(std::map<std::string, std::string> files) {
  const synthetic::TemporaryFolder folder;
  const auto root = std::filesystem::path(folder.write("empty", "")).parent_path();
  files.try_emplace("proc/meminfo", "MemTotal: 99 kB\nMemAvailable:    40 kB\nSwapFree: 2 kB\n");
  for (const auto& [name, content] : files) {
    create_directories((root / name).parent_path());
    folder.write(name, content);
  }
  return memory_room(root);
}

TEST(MemoryRoom, IsWhatTheMachineHasLeft) {
  EXPECT_EQ(room_with({}).bytes, 42 * 1024);
  EXPECT_EQ(room_with({{"proc/meminfo", ""}}).bytes, MemoryRoom().bytes);
}

TEST(MemoryRoom, TheTightestControlGroupCountsWithoutItsPageCache) {
  EXPECT_EQ(
      room_with({{"proc/self/cgroup", "0::/a/b/c\n"},
                 {"sys/fs/cgroup/a/memory.max", "9000\n"},
                 {"sys/fs/cgroup/a/memory.stat", "anon_thp 1\nanon 1500\nfile 7000\nshmem 500\n"},
                 {"sys/fs/cgroup/a/b/memory.max", "8000\n"},
                 {"sys/fs/cgroup/a/b/c/memory.max", "max\n"}})
          .bytes,
      7000);
}

TEST(MemoryRoom, AContainerSeesItsGroupAtTheTop) {
  EXPECT_EQ(room_with({{"proc/self/cgroup", "5:cpu:/\n4:memory:/docker/1\n"},
                       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n"},
                       {"sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 6000\n"}})
                .bytes,
            0);
}

}  // namespace
}  // namespace vmcore
