#include <llvm-c/Target.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <mutex>

#include "elf/decoder_module/decoder.hpp"

namespace vmcore::elf {
namespace {

class LlvmDecoder final : public InstructionDecoder {
 public:
  LlvmDecoder(const llvm::Target& target, const llvm::Triple& triple, const char* features)
      : registers_(target.createMCRegInfo(triple.str())),
        syntax_(target.createMCAsmInfo(*registers_, triple.str(), llvm::MCTargetOptions())),
        opcodes_(target.createMCInstrInfo()),
        features_(target.createMCSubtargetInfo(triple.str(), "", features)),
        context_(triple, syntax_.get(), registers_.get(), features_.get()),
        decoder_(target.createMCDisassembler(*features_, context_)),
        analysis_(target.createMCInstrAnalysis(opcodes_.get())),
        printer_(target.createMCInstPrinter(triple, 0, *syntax_, *opcodes_, *registers_)) {
    printer_->setPrintImmHex(true);
    printer_->setPrintBranchImmAsAddress(true);
  }

  DecodedInstruction decode(std::span<const std::uint8_t> code,
                            std::uint64_t address) const override {
    DecodedInstruction result;
    llvm::MCInst decoded;
    if (decoder_->getInstruction(decoded, result.bytes, {code.data(), code.size()}, address,
                                 llvm::nulls()) == llvm::MCDisassembler::Fail)
      return result;
    std::string text;
    llvm::raw_string_ostream stream(text);
    // x86 counts a branch from the end of the instruction.
    const bool counts_from_end = features_->getTargetTriple().isX86();
    printer_->printInst(&decoded, address + (counts_from_end ? result.bytes : 0), "", *features_,
                        stream);
    stream.str().copy(result.text.data(), result.text.size() - 1);
    result.is_call = analysis_->isCall(decoded);
    result.is_jump = analysis_->isBranch(decoded) || analysis_->isReturn(decoded);
    if (result.is_call || result.is_jump)
      analysis_->evaluateBranch(decoded, address, result.bytes, result.target);
    result.data =
        analysis_->evaluateMemoryOperandAddress(decoded, features_.get(), address, result.bytes)
            .getValueOr(0);
    return result;
  }

 private:
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> syntax_;
  std::unique_ptr<llvm::MCInstrInfo> opcodes_;
  std::unique_ptr<llvm::MCSubtargetInfo> features_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> decoder_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

}  // namespace

InstructionDecoder* vmcore_new_decoder(const char* triple, const char* features) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
  });
  std::string why_not;
  return new LlvmDecoder(*llvm::TargetRegistry::lookupTarget(triple, why_not), llvm::Triple(triple),
                         features);
}

}  // namespace vmcore::elf
