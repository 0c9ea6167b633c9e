#include "native_image/code/frame_record.hpp"

#include "native_image/image/pack200.hpp"
#include "vmcore/base/chain_guard.hpp"
#include "vmcore/base/stack_limits.hpp"

namespace vmcore::native_image {
namespace {

class RecordDecoder {
 public:
  RecordDecoder(const Cursor& table, std::uint64_t position, FrameFormat format)
      : table_(table), stream_(table.from(position)), format_(format) {}

  FrameRecord decode() && {
    Cursor after_marker = stream_;
    record_.has_values = read_signed(after_marker) == -1;
    if (record_.has_values) stream_ = after_marker;
    while (record_.has_values ? add_frame_with_values() : add_compressed_frame()) {
      checked_count(std::ssize(record_.frames), StackLimits::kInliningDepth, stream_.address(),
                    "the number of inlined methods");
    }
    if (record_.frames.empty()) throw CorruptData(stream_.address(), "a frame record is empty");
    record_.end = stream_.position();
    return std::move(record_);
  }

 private:
  bool has_new_bci() const { return format_ >= FrameFormat::names_bci_and_id; }

  /// Two flags lie below it.
  std::int64_t bci_in(std::int64_t encoded) const {
    return (encoded >> 2) - (has_new_bci() ? 4 : 0);
  }

  /// Frames that many records have are stored once, and may name the one that always follows them.
  /// Returns whether there are more.
  bool add_compressed_frame() {
    Cursor shared = table_;
    Cursor* source = successor_ ? &(shared = table_.from(*successor_)) : &stream_;
    RecordedFrame& frame = record_.frames.emplace_back();
    frame.class_or_method = read_signed(*source);
    if (frame.class_or_method < 0) {
      source = &(shared = table_.from(-2 - frame.class_or_method));
      frame.class_or_method = read_signed(*source);
    }
    // A negative number here says that a successor is named.
    std::int64_t flagged = 0;
    std::int64_t line = 0;
    if (format_ == FrameFormat::method_table) {
      line = read_signed(*source);
      flagged = read_signed(*source);
      frame.bci = bci_in(flagged < 0 ? ~flagged : flagged);
    } else {
      flagged = read_signed(*source);
      frame.name = flagged < 0 ? ~flagged : flagged;
      line = read_signed(*source);
      if (has_new_bci()) frame.bci = bci_in(static_cast<std::int64_t>(read_unsigned(*source)));
      if (format_ != FrameFormat::names) read_signed(*source);
    }
    frame.line = (line < 0 ? ~line : line - 1) - (format_ == FrameFormat::names ? 1 : 2);
    successor_ = flagged < 0 ? std::optional<std::uint64_t>(read_signed(*source)) : std::nullopt;
    return line >= 0;
  }

  bool add_frame_with_values() {
    constexpr std::int64_t kOldWithoutValues = -2;
    const std::int64_t encoded =
        has_new_bci() ? static_cast<std::int64_t>(read_unsigned(stream_)) : read_signed(stream_);
    if (encoded == (has_new_bci() ? 3 : -1)) return false;
    RecordedFrame frame;
    if (encoded != kOldWithoutValues) {
      frame.bci = bci_in(encoded);
      frame.locks = read_count();
      frame.locals = read_count();
      frame.operands = read_count();
      read_signed(stream_);  // where it goes on after a deoptimization
      frame.values = read_values();
      for (std::uint64_t left = record_.frames.empty() ? read_count() : 0; left != 0; --left)
        record_.virtual_objects.push_back(read_values());
    }
    frame.class_or_method = read_signed(stream_);
    if (format_ != FrameFormat::method_table) frame.name = read_signed(stream_);
    frame.line = read_signed(stream_);
    if (format_ != FrameFormat::method_table) read_unsigned(stream_);
    record_.frames.push_back(std::move(frame));
    return true;
  }

  /// All counts of one record share a cap. A value may be counted twice: as a local, and as stored.
  std::uint64_t read_count() {
    const auto count = static_cast<std::int64_t>(read_unsigned(stream_));
    left_ -= checked_count(count, left_, stream_.address(), "the number of a frame's values");
    return count;
  }

  std::vector<ValueInfo> read_values() {
    std::vector<ValueInfo> values;
    for (std::uint64_t left = read_count(); left != 0; --left) {
      const unsigned flags = stream_.read<std::uint8_t>();
      ValueInfo value{static_cast<ValueInfo::Type>(flags & 7), flags >> 3 & 15, flags >> 7 != 0};
      if (value.type > ValueInfo::Type::virtual_object)
        throw CorruptData(stream_.address(), "a frame's value is of no known type");
      if (value.type != ValueInfo::Type::illegal && value.type != ValueInfo::Type::default_constant)
        value.data = read_signed(stream_);
      values.push_back(value);
    }
    return values;
  }

  const Cursor& table_;
  Cursor stream_;
  FrameFormat format_;
  FrameRecord record_;
  std::optional<std::uint64_t> successor_;
  std::uint64_t left_ = 2 * StackLimits::kValues;
};

}  // namespace

FrameRecord decode_frame_record(const Cursor& table, std::uint64_t position, FrameFormat format) {
  return RecordDecoder(table, position, format).decode();
}

}  // namespace vmcore::native_image
