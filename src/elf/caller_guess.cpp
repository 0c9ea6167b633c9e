#include "elf/caller_guess.hpp"

#include "elf/library_image.hpp"
#include "vmcore/base/native_limits.hpp"

namespace vmcore::elf {

NativeCode::CallerGuess::CallerGuess(const NativeCode& code, const UnwindStart& callee)
    : code_(code),
      cpu_(*code.process_.cpu),
      memory_(code.process_.memory),
      callee_(callee),
      image_(code.image_at(callee.registers.pc - (callee.is_return ? 1 : 0))) {
  if (const auto symbol =
          image_->symbols().covering(callee.registers.pc - (callee.is_return ? 1 : 0))) {
    function_ = symbol->range.begin;
    is_native_method_ = symbol->name.starts_with("Java_");
  }
}

NativeCode::CallerGuess::Call NativeCode::CallerGuess::call_before(Address return_address) const {
  if (!cpu_.follows_call(memory_, return_address)) return Call::impossible;
  Address target = cpu_.direct_call_target(memory_, return_address);
  // Generated code calls a library through a stub of its own when that is far away.
  if (!target || code_.image_at(target) == nullptr) return Call::possible;
  if (const Address slot = cpu_.plt_slot(memory_, target))
    target = memory_.try_read<Address>(slot).value_or(Address());
  if (function_) return target == function_ ? Call::certain : Call::impossible;
  return code_.image_at(target) == image_ ? Call::possible : Call::impossible;
}

std::optional<Registers> NativeCode::CallerGuess::by_link(Address link) const {
  const auto saved = memory_.try_read<std::array<Address, 2>>(link);
  if (!saved || link < callee_.registers.sp) return std::nullopt;
  const Address fp = saved->front();
  const Address return_address = cpu_.code_address(saved->back());
  const Address caller_sp = link + 2 * kWord;
  if (code_.image_at(return_address) == nullptr) return std::nullopt;
  // A handler's locals may lie between its frame record and what the kernel saved.
  const bool may_have_gap = !cpu_.frame_record_ends_frame &&
                            cpu_.is_signal_return(memory_, return_address).value_or(false);
  for (std::uint64_t i = 0; i <= (may_have_gap ? NativeLimits::kGuessWords : 0); ++i) {
    const Address sp = caller_sp + i * 2 * kWord;
    if (signal_frame_at(code_.process_, return_address, sp))
      return cpu_.moved_to(callee_.registers, return_address, sp, fp);
  }
  const bool returns_to_library = call_before(return_address) != Call::impossible && fp > link &&
                                  memory_.segment_at(fp) == memory_.segment_at(link);
  if (!returns_to_library) return std::nullopt;
  return cpu_.moved_to(callee_.registers, return_address, caller_sp, fp);
}

std::optional<Registers> NativeCode::CallerGuess::find() const {
  const Registers& registers = callee_.registers;
  if (is_native_method_ && callee_.limit != UnwindStart().limit) return Registers();
  if (!callee_.is_return) {
    const Registers caller = cpu_.caller_of_leaf(memory_, registers);
    // A link register may be left over from a call that this function made itself.
    const bool is_own =
        function_ &&
        image_->symbols().covering(caller.pc - 1).value_or(Symbol()).range.begin == function_;
    if (!is_own && call_before(caller.pc) != Call::impossible) return caller;
  }
  if (memory_.segment_at(registers.fp) == memory_.segment_at(registers.sp)) {
    if (const auto caller = by_link(registers.fp)) return caller;
  }
  // A call through a pointer may have gone anywhere, so it yields to one that names this function.
  std::optional<Registers> possible;
  for (std::uint64_t i = 0; i < NativeLimits::kGuessWords; ++i) {
    const Address slot = registers.sp + i * kWord;
    if (registers.sp < callee_.limit && slot >= callee_.limit) break;
    const Address word = cpu_.code_address(memory_.try_read<Address>(slot).value_or(Address()));
    if (function_ && code_.image_at(word) != nullptr && call_before(word) == Call::certain) {
      const std::optional<Registers> linked = by_link(slot - kWord);
      return linked ? linked : cpu_.moved_to(registers, word, slot + kWord, registers.fp);
    }
    if (!possible) possible = by_link(slot);
  }
  return possible;
}

std::optional<SignalFrame> signal_frame_at(const Process& process, Address return_address,
                                           Address sp) {
  const Cpu& cpu = *process.cpu;
  if (!cpu.is_signal_return(process.memory, return_address).value_or(true)) return std::nullopt;
  return cpu.read_signal_frame(process.memory, sp + cpu.signal_context_offset);
}

}  // namespace vmcore::elf
