#pragma once

#include "hotspot/frames/frame_layout.hpp"
#include "hotspot/vm/release_formats.hpp"

namespace vmcore::hotspot {

/// The fixed slots of an interpreted frame.
class InterpretedFrame {
 public:
  InterpretedFrame(const AddressSpace& memory, const FrameLayout& layout,
                   const ReleaseFormats& formats, Address fp)
      : memory_(memory),
        layout_(layout),
        fp_(fp),
        shift_(formats.mirror_in_interpreted_frames ? 0 : layout.mirror_words) {}

  Address method() const { return memory_.pointer(slot(layout_.method)); }
  Address bytecode_pointer() const {
    return memory_.pointer(slot(layout_.bytecode_pointer + shift_));
  }
  /// The address of local 0. The others lie below it.
  Address locals() const { return stack_address(layout_.locals + shift_); }
  /// The end of the fixed slots, below which the monitors lie.
  Address fixed_end() const { return slot(layout_.lowest_monitor + shift_); }
  /// The newest first. The operand stack lies below them.
  AddressRange monitors() const {
    return {stack_address(layout_.lowest_monitor + shift_), fixed_end()};
  }
  /// The top of the operand stack during a call to Java code; otherwise null.
  Address last_sp() const { return stack_address(layout_.last_sp); }
  Address caller_unextended_sp() const { return stack_address(layout_.caller_unextended_sp); }

 private:
  Address slot(int index) const { return word_at(fp_, index); }

  /// Frames that can move store a distance in words, which is too small to be an address.
  Address stack_address(int index) const {
    constexpr std::int64_t kFarthest = 1 << 20;
    const auto stored = memory_.read<std::int64_t>(slot(index));
    const bool is_relative = stored != 0 && -kFarthest < stored && stored < kFarthest;
    return is_relative ? word_at(fp_, stored) : Address(stored);
  }

  const AddressSpace& memory_;
  const FrameLayout& layout_;
  Address fp_;
  int shift_;
};

}  // namespace vmcore::hotspot
