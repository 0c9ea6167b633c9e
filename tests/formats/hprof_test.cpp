#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <sys/stat.h>

#include <fstream>
#include <sstream>

#include "formats/hprof/object_writer.hpp"
#include "formats/hprof/ordered_file.hpp"
#include "vmcore/formats/hpsg.hpp"

namespace vmcore::hprof {
namespace {

/// A path that is free again when the test ends.
struct ExportedFile {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("vmcore-export-{}", getpid());

  ~ExportedFile() { unlink(path.c_str()); }
  std::string bytes() const {
    std::ostringstream all;
    all << std::ifstream(path, std::ios::binary).rdbuf();
    return all.str();
  }
  std::string hex() const {
    std::string digits;
    for (const unsigned char each : bytes()) digits += fmt::format("{:02x}", each);
    return digits;
  }
};

TEST(HprofRecords, SegmentsSplitBetweenEntriesAndOnlyWhenFull) {
  constexpr std::uint32_t kSegmentBytes = 300;
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& sizes) {
    RecordBuffer records(kSegmentBytes);
    std::vector<std::string> expected;
    for (const std::uint8_t size : sizes) {
      const std::string body(size, 'x');
      records.entry(Entry::instance, size).text(body);
      if (expected.empty() || expected.back().size() + 1 + size > kSegmentBytes)
        expected.emplace_back();
      expected.back() += '\x21' + body;
    }
    std::string_view rest = records.take();
    for (const std::string& segment : expected) {
      std::string header("\x1c\0\0\0\0\0\0", 7);
      header += {static_cast<char>(segment.size() >> 8), static_cast<char>(segment.size())};
      RC_ASSERT(rest.starts_with(header + segment));
      rest.remove_prefix(header.size() + segment.size());
    }
    RC_ASSERT(rest.empty());
  }));
}

TEST(HprofRecords, AnArrayIsCutToWhatASegmentHolds) {
  const CopyPlan longs{.form = CopyPlan::Form::primitive_array, .element_bytes = 8};
  const CopyPlan bytes{.form = CopyPlan::Form::primitive_array, .element_bytes = 1};
  const CopyPlan narrow_references{.form = CopyPlan::Form::object_array, .element_bytes = 4};
  EXPECT_EQ(fitting_length(longs, 600'000'000, UINT32_MAX), 536'870'909U);
  EXPECT_EQ(fitting_length(narrow_references, 600'000'000, UINT32_MAX), 536'870'908U);
  EXPECT_EQ(fitting_length(bytes, INT32_MAX, UINT32_MAX), std::uint32_t{INT32_MAX});
  EXPECT_EQ(fitting_length(longs, 10, 18 + 80), 10U);
  EXPECT_EQ(fitting_length(longs, 10, 18 + 79), 9U);
}

TEST(OrderedFile, PartsLieInOrderAndAFailureLeavesNoFile) {
  constexpr unsigned kJobs = 7;
  constexpr std::size_t kParts = 300;
  const ExportedFile scratch;
  std::vector<std::string> made(OrderedFile::slots_for(kJobs));
  std::size_t failing = 100;
  const auto write = [&] {
    OrderedFile file(scratch.path, false);
    file.append(kParts, kJobs, [&](std::size_t index, unsigned slot) -> std::string_view {
      if (index == failing) throw std::runtime_error("this part");
      return made[slot] = fmt::format("{} ", index);
    });
    return file.commit();
  };
  EXPECT_THROW(write(), std::runtime_error);
  EXPECT_FALSE(exists(scratch.path));

  failing = kParts;
  std::string expected;
  for (std::size_t index = 0; index < kParts; ++index) expected += fmt::format("{} ", index);
  EXPECT_EQ(write(), expected.size());
  EXPECT_EQ(scratch.bytes(), expected);
}

TEST(OrderedFile, ALargeFileKeepsNoRoomPastItsEnd) {
  constexpr std::size_t kParts = 65;
  const std::string part(1U << 20, 'x');
  const ExportedFile scratch;
  OrderedFile file(scratch.path, false);
  file.append(kParts, 2, [&](std::size_t, unsigned) -> std::string_view { return part; });
  file.commit();
  struct stat status{};
  ASSERT_EQ(stat(scratch.path.c_str(), &status), 0);
  EXPECT_EQ(status.st_size, kParts * part.size());
  EXPECT_LT(status.st_blocks * 512, (kParts + 8) * part.size());
}

std::string without_spaces(std::string digits) {
  std::erase(digits, ' ');
  return digits;
}

TEST(Hpsg, LongElementsArePartialAndEach4GibIsAHeap) {
  constexpr Address kBase(0x7f0000000000);
  constexpr Address kFar = kBase + (std::uint64_t{1} << 32) + 16;
  const std::vector<HeapElement> elements{
      {{kBase, kBase + 24}, Solidity::hard},
      {{kBase + 24, kBase + 56}},
      {{kBase + 56, kBase + 4856}, Solidity::hard, ElementKind::array_1},
      {{kBase + 4856, kBase + 4944}, Solidity::hard, ElementKind::class_object},
      {{kFar, kFar + 2048}, Solidity::sweep, ElementKind::array_8}};
  const ExportedFile scratch;
  HpsgWriter writer(scratch.path);
  writer.add(elements);
  writer.commit();
  EXPECT_EQ(scratch.hex(),
            without_spaces("48505354 00000004 00000001"
                           "48505347 0000001d 00000001 08 00000000 00000000 0000026a"
                           "0102 0003 91ff 91ff 1157 090a"
                           "4850454e 00000004 00000001"
                           "48505354 00000004 00000002"
                           "48505347 00000013 00000002 08 00000010 00000000 00000100 2eff"
                           "4850454e 00000004 00000002"));
}

TEST(Hpsg, NoSegmentReaches2Gib) {
  const ExportedFile scratch;
  HpsgWriter writer(scratch.path);
  writer.add({{{{Address(8), Address(8 + (std::uint64_t{1} << 31))}}}});
  writer.commit();
  const std::string digits = scratch.hex();
  EXPECT_EQ(digits.substr(66, 8), "0fffffff");
  EXPECT_TRUE(digits.ends_with(
      without_spaces("00000001 08 7ffffff8 00000000 00000001 0000 4850454e 00000004 00000001")));
}

}  // namespace
}  // namespace vmcore::hprof
