#include <elf.h>
#include <gmock/gmock.h>

#include "vmcore/elf/disassembler.hpp"

namespace vmcore {
namespace {

constexpr Address kCode(0x400000);
constexpr Address kData(0x410000);

/// The opcodes are those of the GNU assembler.
class Aarch64Test : public testing::Test {
 protected:
  std::vector<Instruction> load(std::vector<std::uint32_t> opcodes) {
    code_ = std::move(opcodes);
    const AddressRange range{kCode, kCode + 4 * code_.size()};
    process_.cpu = std::make_shared<Cpu>(cpu_);
    process_.memory = AddressSpace(
        {{range, Presence::in_core, reinterpret_cast<const std::uint8_t*>(code_.data())},
         {{kData, kData + sizeof data_},
          Presence::in_core,
          reinterpret_cast<const std::uint8_t*>(data_.data())}});
    return elf::Disassembler(process_).in(range);
  }

  const Cpu& cpu_ = *find_cpu(EM_AARCH64);
  Process process_;
  std::vector<std::uint32_t> code_;
  std::array<std::uint64_t, 4> data_{11, 22, 33, 44};
};

TEST_F(Aarch64Test, FollowsArgumentsThroughMovesSumsAndLoads) {
  const std::vector<Instruction> block = load({
      0xaa1303e0,  // mov x0, x19
      0x90000081,  // adrp x1, 0x410000
      0x91002021,  // add x1, x1, #8
      0xa9400c22,  // ldp x2, x3, [x1]
      0xd2868a04,  // mov x4, #0x3450
      0xf2a00244,  // movk x4, #0x12, lsl #16
      0xaa1403e5,  // mov x5, x20
      0x91000694,  // add x20, x20, #1
      0x9b027c46,  // mul x6, x2, x2
      0xaa1f03e7,  // mov x7, xzr
  });
  Registers caller;
  caller.general[19] = 0x777;
  std::vector<std::optional<std::uint64_t>> arguments(8);
  for (unsigned i = 0; i < arguments.size(); ++i)
    arguments[i] = cpu_.argument_of_call(process_.memory, block, caller, i);
  EXPECT_THAT(arguments, testing::ElementsAre(0x777, kData.value() + 8, 22, 33, 0x123450,
                                              std::nullopt, std::nullopt, 0));
}

TEST_F(Aarch64Test, FollowsAGetterThatWasNotOptimized) {
  const std::vector<Instruction> body = load({
      0xd10043ff,  // sub sp, sp, #16
      0xf90007e0,  // str x0, [sp, #8]
      0xf94007e0,  // ldr x0, [sp, #8]
      0xf9400c00,  // ldr x0, [x0, #24]
      0x910043ff,  // add sp, sp, #16
  });
  EXPECT_EQ(cpu_.result_of_getter(process_.memory, body, kData), 44);
}

TEST_F(Aarch64Test, DoesNotTakeWhatTheCodeStoredLaterForWhatItLoaded) {
  const std::vector<Instruction> body = load({
      0xaa0003e1,  // mov x1, x0
      0xf9400c00,  // ldr x0, [x0, #24]
      0xf9000c3f,  // str xzr, [x1, #24]
  });
  EXPECT_EQ(cpu_.result_of_getter(process_.memory, body, kData), std::nullopt);
}

TEST_F(Aarch64Test, KnowsCallsAndTheirTargets) {
  const std::vector<Instruction> code = load({
      0x90000090,  // adrp x16, 0x410000
      0xf9400a11,  // ldr x17, [x16, #16]
      0x97fffffe,  // bl 0x400000
      0xf8e10062,  // ldaddal x1, x2, [x3]
  });
  EXPECT_EQ(code[2].text, "bl 0x400000");
  EXPECT_EQ(code[2].target, kCode);
  EXPECT_EQ(cpu_.direct_call_target(process_.memory, code[2].range.end), kCode);
  EXPECT_FALSE(cpu_.follows_call(process_.memory, code[1].range.end));
  EXPECT_EQ(cpu_.plt_slot(process_.memory, kCode), kData + 16);
  EXPECT_THAT(cpu_.registers_in(code[3]), testing::ElementsAre(3, 1, 2));
}

TEST_F(Aarch64Test, SignaturesStartAboveTheKernelsAddresses) {
  const auto stripped = [&](unsigned address_bits, std::uint64_t pointer) {
    const Address end(std::uint64_t{1} << address_bits);
    return cpu_.with_addresses_of(AddressSpace({{{end - 4096, end}, Presence::not_dumped}}))
        .code_address(Address(pointer))
        .value();
  };
  EXPECT_EQ(stripped(48, 0x0055'ffff'0000'1234), 0xffff'0000'1234);
  EXPECT_EQ(stripped(39, 0x0055'abff'0000'1234), 0x7f'0000'1234);
  EXPECT_EQ(stripped(48, 0x4141'4141'4141'4141), 0x4141'4141'4141'4141);
}

}  // namespace
}  // namespace vmcore
