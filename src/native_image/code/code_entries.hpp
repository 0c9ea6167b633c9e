#pragma once

#include <optional>
#include <vector>

#include "vmcore/base/cursor.hpp"

namespace vmcore::native_image {

/// What holds from one place in the code on.
struct CodeEntry {
  std::uint64_t offset = 0;       ///< from the start of the code
  std::uint32_t frame_bytes = 0;  ///< with the return address
  bool starts_method = false;
  bool is_called_from_c = false;
  bool has_stack_map = false;  ///< as a safepoint has, though it may be empty
  std::optional<std::uint32_t> stack_map;
  std::optional<std::uint32_t> frame_record;
  bool is_default = false;  ///< its record is for the whole method
};

/// The image's table of its code. Reads throw CorruptData.
class CodeEntries {
 public:
  static constexpr std::uint64_t kBlockBytes = 256;

  CodeEntries(Cursor index, Cursor entries) : index_(index), entries_(entries) {}

  std::uint64_t blocks() const { return index_.remaining() / 4; }
  /// Never empty: each block starts with an entry.
  std::vector<CodeEntry> of_block(std::uint64_t block) const;
  /// The last entry at or before `offset`.
  CodeEntry at(std::uint64_t offset) const;
  /// The first entry of the method around `offset` that has a record. Nothing if none has.
  std::optional<CodeEntry> naming(std::uint64_t offset) const;
  /// Where that method starts, and where the next one does.
  std::pair<std::uint64_t, std::uint64_t> extent_of_method(std::uint64_t offset) const;

 private:
  std::optional<std::vector<CodeEntry>> try_block(std::uint64_t block, bool is_lazy) const;

  Cursor index_;
  Cursor entries_;
};

struct StackSlot {
  std::int64_t offset = 0;   ///< from the frame's sp
  bool is_relative = false;  ///< to the heap base; otherwise an address
};

/// The slots of a frame that hold references. Throws CorruptData.
std::vector<StackSlot> decode_stack_map(Cursor map);

}  // namespace vmcore::native_image
