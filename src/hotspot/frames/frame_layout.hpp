#pragma once

#include <memory>

#include "hotspot/objects/z_pointer_format.hpp"
#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

class StackWalker;
struct ThreadRecord;
class TopFrameSearch;

/// What HotSpot's frames and references leave to the CPU. Each has its own file in this folder.
struct FrameLayout {
  std::uint16_t elf_machine = 0;

  // In words from a frame pointer.
  int saved_fp = 0;
  int return_pc = 0;
  int caller_sp = 0;
  int call_wrapper = 0;  ///< in an entry frame

  // The same, in an interpreted frame. Those below the method move up if it has no mirror.
  int caller_unextended_sp = 0;
  int last_sp = 0;
  int method = 0;
  int mirror_words = 0;
  int locals = 0;
  int bytecode_pointer = 0;
  int lowest_monitor = 0;

  /// The VMReg number of the frame pointer, the one register that survives a Java call.
  std::uint32_t fp_vm_register = 0;
  // DWARF numbers.
  unsigned bytecode_register = 0;
  unsigned result_register = 0;

  ZPointerFormat z_pointers;

  std::unique_ptr<TopFrameSearch> (*search_top_frame)(StackWalker& walker,
                                                      const ThreadRecord& thread,
                                                      const Registers& registers) = nullptr;

  /// Where the frame pointer is that a frame with this stack pointer had when it made its call.
  Address link_below(Address sp) const {
    return sp - static_cast<std::uint64_t>(caller_sp) * kWord;
  }
};

/// Throws InputError if HotSpot's frames are not known for the core's CPU.
const FrameLayout& frame_layout_of(const Vm& vm);

/// The unit in which compiled code counts stack offsets.
inline constexpr std::uint64_t kStackSlotBytes = 4;

constexpr Address word_at(Address base, std::int64_t words) {
  return base + static_cast<std::uint64_t>(words) * kWord;
}

}  // namespace vmcore::hotspot
