#include "vmcore/elf/core_file.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "elf/core_builder.hpp"

namespace vmcore::elf {
namespace {

using synthetic::CoreBuilder;
using synthetic::kPageBytes;
using testing::ElementsAre;
using testing::IsEmpty;

class CoreReading : public testing::Test {
 protected:
  static constexpr std::uint64_t kBase = 0x7f0000000000;

  static CoreBuilder one_thread() { return CoreBuilder().thread(7, 6, 0x1234); }
  static Address page(std::uint64_t index) { return Address(kBase + index * kPageBytes); }

  /// Three read-only pages and a writable one.
  static std::string plain_library(char filler = 'f') {
    return synthetic::library(
        {{PT_LOAD, PF_R, 0, 0, 0, 3 * kPageBytes, 3 * kPageBytes},
         {PT_LOAD, PF_R | PF_W, 3 * kPageBytes, 3 * kPageBytes, 0, kPageBytes, kPageBytes}},
        4, filler);
  }

  CoreBuilder with_library(const std::string& path, const std::string& dumped) const {
    return one_thread()
        .files({{kBase, 3, 0, path}, {page(3).value(), 1, 3, path}})
        .memory(page(3).value(), kPageBytes, "")
        .memory(kBase, 3 * kPageBytes, dumped);
  }

  Process read(const std::string& core) {
    Findings findings;
    Process process =
        read_core(unpack_core(std::make_shared<MappedFile>(folder_.write("core", core)), findings),
                  {}, findings);
    kinds_.clear();
    for (const Finding& each : findings.list()) kinds_.emplace_back(name_of(each.kind));
    return process;
  }

  std::string refusal(const std::string& content) {
    try {
      read(content);
    } catch (const InputError& error) {
      return std::string(name_of(error.kind()));
    }
    return "accepted";
  }

  synthetic::TemporaryFolder folder_;
  std::vector<std::string> kinds_;
};

TEST_F(CoreReading, ReadsThreadsAndTheFirstOnesSignal) {
  const Process process = read(one_thread().thread(8, 11, 0x5678).memory(kBase, 8, "abc").bytes());
  ASSERT_EQ(process.threads.size(), 2U);
  EXPECT_EQ(process.threads[1].tid, 8);
  EXPECT_EQ(process.threads[1].registers.pc, Address(0x5678));
  EXPECT_EQ(process.signal->number, 6);
  EXPECT_EQ(as_text(process.memory.view(page(0))), "abc");
  EXPECT_EQ(process.memory.presence(page(0) + 3), Presence::not_dumped);
  EXPECT_THAT(kinds_, IsEmpty());
}

TEST_F(CoreReading, EveryCutIsMeasuredAndKeepsWhatCameBefore) {
  const std::string whole =
      one_thread().thread(8, 0, 0).files({{kBase, 1, 0, "/a"}}).memory(kBase, 4, "abcd").bytes();
  for (std::size_t size = 1; size < whole.size(); ++size) {
    if (size < CoreBuilder::header_offset(2)) {
      ASSERT_EQ(refusal(whole.substr(0, size)), "truncated_core") << size;
      continue;
    }
    const Process process = read(whole.substr(0, size));
    const std::size_t notes = size - CoreBuilder::header_offset(2);
    ASSERT_EQ(process.bytes_cut_off, whole.size() - size);
    ASSERT_EQ(process.threads.size(), std::min<std::size_t>(notes / (20 + 336), 2));
    ASSERT_EQ(process.memory.presence(page(0) + 3), Presence::cut_off);
    ASSERT_EQ(kinds_.size(), size < whole.size() - 4 ? 2U : 1U) << size;
  }
}

TEST_F(CoreReading, CountsOver65535SegmentsWithoutTheirSection) {
  CoreBuilder core = one_thread();
  for (std::uint64_t i = 0; i < 66000; ++i) core.memory(page(i).value(), 1, "x");
  EXPECT_EQ(read(core.bytes()).memory.segments().size(), 66000U);
}

TEST_F(CoreReading, NoByteOfTheFileServesTwoSegments) {
  std::string core = one_thread().memory(kBase, 2, "ab").memory(kBase + 8, 2, "cd").bytes();
  synthetic::put(core, CoreBuilder::header_offset(2) + 8, std::uint64_t{core.size() - 4});
  EXPECT_EQ(read(core).memory.presence(page(0) + 8), Presence::not_dumped);
  EXPECT_THAT(kinds_, ElementsAre("damaged_core"));
}

TEST_F(CoreReading, RepeatedNotesAreReadOnce) {
  std::string core = one_thread().memory(kBase, 1, "").bytes();
  core.replace(CoreBuilder::header_offset(1), sizeof(Elf64_Phdr),
               core.substr(CoreBuilder::header_offset(0), sizeof(Elf64_Phdr)));
  EXPECT_EQ(read(core).threads.size(), 1U);
  EXPECT_THAT(kinds_, ElementsAre("damaged_core"));
}

TEST_F(CoreReading, WildSizesAndAddressesAreDamageAndNoCut) {
  for (const std::size_t field : {offsetof(Elf64_Phdr, p_offset), offsetof(Elf64_Phdr, p_vaddr),
                                  offsetof(Elf64_Phdr, p_filesz), offsetof(Elf64_Phdr, p_memsz)}) {
    std::string core = one_thread().memory(kBase, 2, "ab").bytes();
    synthetic::put(core, CoreBuilder::header_offset(1) + field, ~0ULL);
    EXPECT_THAT(read(core).memory.view(page(0)), IsEmpty()) << field;
    EXPECT_THAT(kinds_, ElementsAre("damaged_core")) << field;
  }
}

TEST_F(CoreReading, ZeroedNotesAreNoticed) {
  std::string core = one_thread().thread(8, 0, 0).thread(9, 0, 0).bytes();
  synthetic::put(core, CoreBuilder::header_offset(1) + 20 + 336, Elf64_Nhdr{});
  EXPECT_EQ(read(core).threads.size(), 1U);
  EXPECT_THAT(kinds_, ElementsAre("damaged_notes"));
}

TEST_F(CoreReading, OverlappingMappingsAreDroppedAndTheRestAreFoundByAddress) {
  const Process process = read(one_thread()
                                   .files({{page(4).value(), 1, 9, "/a (deleted)"},
                                           {kBase, 2, 0, "/a (deleted)"},
                                           {page(1).value(), 9, 0, "/overlap"},
                                           {page(2).value(), 1, 0, "/b"}})
                                   .bytes());
  ASSERT_EQ(process.modules.size(), 2U);
  EXPECT_EQ(process.module_at(page(4))->path, "/a");
  EXPECT_TRUE(process.module_at(page(1))->deleted);
  EXPECT_EQ(process.module_at(page(2))->path, "/b");
  EXPECT_EQ(process.module_at(page(3)), nullptr);
}

TEST_F(CoreReading, AFileSuppliesOnlyItsReadOnlySegments) {
  const std::string file = plain_library();
  const Process process =
      read(with_library(folder_.write("lib.so", file), file.substr(0, kPageBytes)).bytes());
  EXPECT_EQ(process.memory.presence(page(2)), Presence::in_file);
  EXPECT_EQ(process.memory.read<char>(page(2)), 'f');
  EXPECT_EQ(process.memory.presence(page(3)), Presence::not_dumped);
}

TEST_F(CoreReading, AFileDoesNotStandInForWhatWasCutOff) {
  const std::string file = plain_library();
  std::string core =
      with_library(folder_.write("lib.so", file), file.substr(0, 3 * kPageBytes)).bytes();
  core.resize(core.size() - kPageBytes);
  const Process process = read(core);
  EXPECT_NE(process.modules.at(0).file, nullptr);
  EXPECT_EQ(process.memory.presence(page(2)), Presence::cut_off);
}

TEST_F(CoreReading, WithoutABuildIdOtherCodeRulesAFileOut) {
  const std::string path = folder_.write("lib.so", plain_library('g'));
  const Process process =
      read(with_library(path, plain_library().substr(0, 3 * kPageBytes)).bytes());
  EXPECT_EQ(process.modules.at(0).file, nullptr);
  EXPECT_EQ(process.modules.at(0).rejected_path, path);
}

TEST_F(CoreReading, ADataFileIsNeverUsedHoweverAlikeItIs) {
  const std::string content(64 * kPageBytes, 'd');
  const Process process = read(one_thread()
                                   .files({{kBase, 64, 0, folder_.write("shared.db", content)}})
                                   .memory(kBase, content.size(), content.substr(kPageBytes))
                                   .bytes());
  EXPECT_EQ(process.memory.presence(page(63)), Presence::not_dumped);
  EXPECT_THAT(kinds_, IsEmpty());
}

TEST_F(CoreReading, ACopyMappedAsDataJustBelowALibraryIsAnotherModule) {
  const std::string header = plain_library().substr(0, kPageBytes);
  const Process process =
      read(one_thread()
               .files({{kBase, 4, 0, "/l.so"}, {page(4).value(), 3, 0, "/l.so"}})
               .memory(kBase, 4 * kPageBytes, header)
               .memory(page(4).value(), 3 * kPageBytes, header)
               .bytes());
  EXPECT_EQ(process.module_at(page(5))->range.begin, page(4));
}

TEST_F(CoreReading, SegmentsThatAllStartInTheFirstPageAreOneModule) {
  const std::string file = synthetic::library(
      {{PT_LOAD, PF_R, 0, 0, 0, 0x200, 0x200}, {PT_LOAD, PF_X, 0x200, 0x10200, 0, 0x100, 0x100}}, 1,
      0);
  CoreBuilder core =
      one_thread().memory(kBase, kPageBytes, file).memory(page(16).value(), kPageBytes, file);
  EXPECT_EQ(read(core.bytes()).modules.size(), 1U) << "found in memory";
  core.files({{kBase, 1, 0, "/lld"}, {page(16).value(), 1, 0, "/lld"}});
  EXPECT_EQ(read(core.bytes()).modules.size(), 1U) << "named by the notes";
}

TEST_F(CoreReading, OtherFilesAreNamed) {
  using namespace std::string_literals;
  EXPECT_EQ(refusal("caf\xc3\xa9\tau lait\r\n"), "text_file");
  EXPECT_EQ(refusal("\xff\xfeh\0i\0"s), "text_file");
  EXPECT_EQ(refusal("#\n# There is insufficient memory for the Java Runtime"), "hs_err_log");
  EXPECT_EQ(refusal("PK\3\4\0\0"s), "archive_file");
  EXPECT_EQ(refusal("BZh91AY&SY\0"s), "archive_file");
  EXPECT_EQ(refusal("MDMP\x93\xa7\0\0"s), "unsupported_system");
  EXPECT_EQ(refusal(std::string(100, '\0')), "not_elf");
  EXPECT_EQ(refusal(plain_library()), "not_a_core");
}

}  // namespace
}  // namespace vmcore::elf
