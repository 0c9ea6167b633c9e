#pragma once

#include "vmcore/base/address.hpp"

/// What HotSpot's frames leave to the CPU. top_frame.cpp holds the rest: half-built frames.
namespace vmcore::hotspot::x86_64 {

// In words from a frame pointer.
inline constexpr int kSavedFp = 0;
inline constexpr int kReturnPc = 1;
inline constexpr int kCallerSp = 2;

// The same, in an interpreted frame. Those below the method move up if it has no mirror.
inline constexpr int kCallerUnextendedSp = -1;
inline constexpr int kLastSp = -2;
inline constexpr int kMethod = -3;
inline constexpr int kLocals = -7;
inline constexpr int kBytecodePointer = -8;
inline constexpr int kLowestMonitor = -9;

// DWARF numbers.
inline constexpr std::size_t kRax = 0;
inline constexpr std::size_t kRbx = 3;
inline constexpr std::size_t kRbp = 6;
inline constexpr std::size_t kRsp = 7;
inline constexpr std::size_t kR13 = 13;
inline constexpr std::size_t kRip = 16;

/// The unit in which compiled code counts stack offsets.
inline constexpr std::uint64_t kSlotBytes = 4;

/// The VM's number for rbp, the one register that survives a Java call.
inline constexpr std::uint32_t kFpVmReg = 10;

constexpr Address word_at(Address base, std::int64_t words) {
  return base + static_cast<std::uint64_t>(words) * kWord;
}

/// Where the frame pointer is that a frame with this stack pointer had when it made its call.
constexpr Address link_below(Address sp) {
  return word_at(sp, -kCallerSp);
}

}  // namespace vmcore::hotspot::x86_64
