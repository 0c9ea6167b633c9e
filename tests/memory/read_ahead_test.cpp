#include "memory/read_ahead.hpp"

#include <gtest/gtest.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include <chrono>
#include <thread>

#include "elf/core_builder.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore {
namespace {

constexpr std::uint64_t kOneMiB = 1U << 20;

/// Memory that is a file of holes, of which no page is cached until it is asked for.
class ReadAheadOfHoles : public testing::Test {
 protected:
  static constexpr std::uint64_t kBytes = 256 * kOneMiB;

  void SetUp() override {
    struct statfs system{};
    ASSERT_EQ(statfs(file_.path().c_str(), &system), 0);
    if (system.f_type == TMPFS_MAGIC || is_cached(0))
      GTEST_SKIP() << "the temporary folder has no page cache to watch";
  }

  bool is_cached(std::uint64_t mebibyte) const {
    unsigned char state = 0;
    EXPECT_EQ(mincore(const_cast<std::uint8_t*>(&file_.bytes()[mebibyte * kOneMiB]), 1, &state), 0);
    return (state & 1) != 0;
  }

  bool gets_cached(std::uint64_t mebibyte) const {
    for (int tries = 0; tries < 1000 && !is_cached(mebibyte); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return is_cached(mebibyte);
  }

  static Address at(std::uint64_t mebibyte) { return Address((1024 + mebibyte) * kOneMiB); }
  ReadAhead reading(AddressRange range) { return {loader_, memory_, range, range.end}; }
  void cut_file_to(std::uint64_t mebibytes) const {
    std::filesystem::resize_file(file_.path(), mebibytes * kOneMiB);
  }

 private:
  std::filesystem::path holes() const {
    std::filesystem::path path = folder_.write("holes", "");
    std::filesystem::resize_file(path, kBytes);
    return path;
  }

  synthetic::TemporaryFolder folder_;
  MappedFile file_{holes()};
  AddressSpace memory_{{Segment{{at(0), at(0) + kBytes}, Presence::in_core, file_.bytes().data()}}};
  PageLoader loader_;
};

// The margins are wide, since a kernel reads some way around what is asked for.
TEST_F(ReadAheadOfHoles, KeepsAFewMebibytesAheadOfTheReader) {
  ReadAhead disk = reading({at(40), at(200)});
  disk.start();
  EXPECT_TRUE(gets_cached(40));
  EXPECT_TRUE(gets_cached(43));

  disk.reached(at(120));
  EXPECT_TRUE(gets_cached(123));
  EXPECT_FALSE(is_cached(10));
  EXPECT_FALSE(is_cached(80)) << "the reader skipped this";
  EXPECT_FALSE(is_cached(160));
}

TEST_F(ReadAheadOfHoles, StopsAtTheEndOfItsRange) {
  ReadAhead disk = reading({at(8), at(10)});
  disk.start();
  disk.reached(at(60));
  EXPECT_TRUE(gets_cached(9));
  EXPECT_FALSE(is_cached(61));
}

TEST_F(ReadAheadOfHoles, LoadsTheStartOfABlockAfterItsEnd) {
  reading({at(41), at(44)}).start();
  reading({at(38), at(41)}).start();
  for (const std::uint64_t mebibyte : {38, 39, 40, 41}) EXPECT_TRUE(gets_cached(mebibyte));
}

TEST_F(ReadAheadOfHoles, LoadsWholeBlocksOfAStretchTooShortForHugePages) {
  reading({at(252), at(256)}).start();
  for (const std::uint64_t mebibyte : {252, 253, 254, 255}) EXPECT_TRUE(gets_cached(mebibyte));
}

TEST_F(ReadAheadOfHoles, OutlivesAFileThatIsCutUnderIt) {
  ReadAhead disk = reading({at(8), at(200)});
  cut_file_to(100);
  disk.reached(at(150));
  reading({at(8), at(20)}).start();
  EXPECT_TRUE(gets_cached(11));
}

TEST_F(ReadAheadOfHoles, PassesOverWhatTheCoreLacks) {
  reading({at(0) - 2 * kOneMiB, at(8)}).start();
  EXPECT_TRUE(gets_cached(1));
}

}  // namespace
}  // namespace vmcore
