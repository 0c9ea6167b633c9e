#include "vmcore/model/frame.hpp"

#include <array>

#include "vmcore/model/thread.hpp"

namespace vmcore {
namespace {

std::string native_frame_name(const Frame& frame) {
  const NativeLocation& code = frame.native();
  const std::string_view file = module_name(frame);
  if (frame.signal) {
    return *frame.signal != 0
               ? fmt::format("<signal handler called: {}>", signal_name(*frame.signal))
               : "<signal handler called>";
  }
  const std::string source =
      frame.line ? fmt::format(", {}:{}", code.source_file, *frame.line) : "";
  if (frame.inlined) return fmt::format("{} (inlined{})", code.symbol, source);
  if (file.empty() && !code.symbol.empty())
    return fmt::format("{}+{:#x} (generated code)", code.symbol, code.symbol_offset);
  std::string place = file.empty() ? fmt::format("{}", frame.pc)
                                   : fmt::format("{}+{:#x}", file, code.module_offset);
  if (code.symbol.empty()) return place + source;
  return fmt::format("{}+{:#x} ({}{})", code.symbol, code.symbol_offset, place, source);
}

/// A dump of virtual threads has millions of these, for which format strings are too slow.
std::string java_frame_name(const Frame& frame, std::string_view class_name) {
  constexpr std::size_t kRest = 20;
  const Method& method = frame.method();
  std::string name;
  name.reserve(class_name.size() + method.name.size() + method.file.size() + kRest);
  name.append(class_name).append(1, '.').append(method.name);
  if (frame.kind == FrameKind::native_method) return std::move(name += "(Native Method)");
  if (method.file.empty()) return std::move(name += "(Unknown Source)");
  (name += '(') += method.file;
  if (frame.line) (name += ':') += fmt::format_int(*frame.line).c_str();
  return std::move(name += ')');
}

}  // namespace

std::string_view name_of(FrameKind kind) {
  constexpr std::array kNames{"interpreted", "compiled", "native_method", "native"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(ValueLocation location) {
  constexpr std::array kNames{"stack_slot", "register", "constant", "virtual_object",
                              "optimized_out"};
  return kNames.at(static_cast<std::size_t>(location));
}

std::string_view name_of(MonitorState state) {
  constexpr std::array kNames{"locked", "waiting_to_lock", "waiting_on", "eliminated"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::string_view name_of(WaitKind kind) {
  constexpr std::array kNames{"monitor_enter", "monitor_reenter", "object_wait", "park"};
  return kNames.at(static_cast<std::size_t>(kind));
}

const Method& Frame::method() const {
  static const Method kNone;
  return java_method ? *java_method : kNone;
}

const NativeLocation& Frame::native() const {
  static const NativeLocation kNone;
  return native_location ? *native_location : kNone;
}

std::string_view module_name(const Frame& frame) {
  const std::string_view path = frame.native().module;
  return path.substr(path.rfind('/') + 1);
}

std::string frame_name(const Frame& frame) {
  if (frame.kind == FrameKind::native) return native_frame_name(frame);
  return java_frame_name(frame, frame.method().class_name);
}

std::string short_frame_name(const Frame& frame) {
  if (frame.kind == FrameKind::native) return native_frame_name(frame);
  return java_frame_name(
      frame,
      std::string_view(frame.method().class_name).substr(frame.method().class_name.rfind('.') + 1));
}

}  // namespace vmcore
