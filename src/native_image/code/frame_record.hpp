#pragma once

#include <optional>
#include <vector>

#include "vmcore/base/cursor.hpp"

namespace vmcore::native_image {

/// By the first release that wrote it: 22.3, 23.0, that for JDK 21, and that for JDK 23.
enum class FrameFormat { names, names_and_id, names_bci_and_id, method_table };

/// FrameInfoQueryResult.ValueInfo.
struct ValueInfo {
  enum class Type : std::uint8_t {
    illegal,
    stack_slot,
    saved_register,
    reserved_register,
    constant,
    default_constant,
    virtual_object
  };
  /// The others are the ordinals of JVMCI's JavaKind.
  static constexpr unsigned kEliminatedMonitor = 15;

  Type type = Type::illegal;
  unsigned kind = 0;
  bool is_compressed = false;
  std::int64_t data = 0;
};

struct RecordedFrame {
  static constexpr std::int64_t kNativeLine = -2;

  std::int64_t class_or_method = 0;  ///< an index into the method table, if there is one
  std::int64_t name = 0;
  std::int64_t line = -1;
  std::int64_t bci = -1;
  std::uint64_t locals = 0;
  std::uint64_t operands = 0;
  std::uint64_t locks = 0;
  /// Locals, operands, then locks. Those at the end that hold nothing are left out.
  std::vector<ValueInfo> values;
};

/// What the compiler noted of one place in the code.
struct FrameRecord {
  std::vector<RecordedFrame> frames;  ///< innermost first
  bool has_values = false;
  std::uint64_t end = 0;  ///< its position in the table
  /// Each is its hub, an array's length, and then its content in the order of memory.
  std::vector<std::vector<ValueInfo>> virtual_objects;
};

/// Throws CorruptData.
FrameRecord decode_frame_record(const Cursor& table, std::uint64_t position, FrameFormat format);

}  // namespace vmcore::native_image
