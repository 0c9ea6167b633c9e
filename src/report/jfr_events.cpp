#include "report/jfr_values.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/report/jfr.hpp"

namespace vmcore::report {
namespace {

class EventText {
 public:
  EventText(TextWriter& text, std::int32_t utc_offset_seconds, std::uint64_t frames)
      : text_(text), utc_offset_seconds_(utc_offset_seconds), frames_(frames) {
    line_.reserve(256);
  }

  void write(const jfr::Event& event) {
    line_ = event.type;
    end_line(" {");
    write({"startTime", event.start_ns, jfr::Unit::instant}, 1);
    if (event.duration_ns != 0) write({"duration", event.duration_ns, jfr::Unit::duration}, 1);
    for (const jfr::Value& field : event.fields) write(field, 1);
    if (event.thread) write({"eventThread", event.thread}, 1);
    if (event.stack) write({"stackTrace", event.stack}, 1);
    close("}", 0);
    text_.blank();
  }

 private:
  void write(const jfr::Value& value, std::size_t level) {
    indent(level);
    if (!value.name.empty()) line_.append(value.name).append(std::string_view(" = "));
    if (const auto* members = std::get_if<jfr::Value::Struct>(&value.content)) {
      end_line("{");
      for (const jfr::Value& field : members->fields) write(field, level + 1);
      close("}", level);
    } else if (const auto* array = std::get_if<jfr::Value::Array>(&value.content)) {
      end_line("[");
      for (const jfr::Value& element : array->elements) write(element, level + 1);
      close("]", level);
    } else if (const auto* stack = std::get_if<std::shared_ptr<const jfr::Stack>>(&value.content)) {
      end_line("[");
      write_frames(**stack, level + 1);
      close("]", level);
    } else {
      append_value(line_, value, utc_offset_seconds_);
      line_.find('\n') == std::string::npos ? end_line("") : write_lines(level + 1);
    }
  }

  /// For a text such as a thread dump. Its later lines are marked, so none can pass for a field.
  void write_lines(std::size_t level) {
    std::ranges::replace(line_, '\t', ' ');
    std::string_view rest = line_;
    for (bool is_first = true; !rest.empty(); is_first = false) {
      const std::string_view next = rest.substr(0, rest.find('\n'));
      is_first ? text_.line("{}", next) : text_.line("{:{}}| {}", "", 2 * level, next);
      rest.remove_prefix(std::min(next.size() + 1, rest.size()));
    }
  }

  void write_frames(const jfr::Stack& stack, std::size_t level) {
    std::uint64_t shown = 0;
    for (const jfr::Frame& frame : stack.frames) {
      if (frame.method && frame.method->hidden) continue;
      if (shown++ == frames_) break;
      indent(level);
      if (frame.method) append_method(line_, *frame.method);
      if (frame.method && frame.line >= 0)
        (line_ += " line: ") += fmt::format_int(frame.line).c_str();
      end_line(frame.method ? "" : "N/A");
    }
    if (stack.truncated || shown > frames_) close("...", level);
  }

  /// Most lines start as the one before did.
  void indent(std::size_t level) {
    if (level > level_) line_.assign(2 * level, ' ');
    line_.erase(2 * level);
    level_ = level;
  }
  void end_line(std::string_view last) { text_.write_line(last.empty() ? line_ : line_ += last); }
  void close(std::string_view mark, std::size_t level) {
    indent(level);
    end_line(mark);
  }

  TextWriter& text_;
  std::int32_t utc_offset_seconds_;
  std::uint64_t frames_;
  std::string line_;
  std::size_t level_ = 0;
};

std::optional<std::string_view> frame_kind(jfr::FrameType type) {
  if (type == jfr::FrameType::unknown) return std::nullopt;
  if (type == jfr::FrameType::interpreted) return "interpreted";
  return type == jfr::FrameType::native_method ? "native_method" : "compiled";
}

struct EventJson {
  JsonWriter& json;
  std::uint64_t frames;

  void write(const jfr::Value& value) const {
    std::visit(
        [&]<class T>(const T& content) {
          if constexpr (std::is_same_v<T, std::int64_t> || std::is_same_v<T, std::uint64_t>) {
            if (value.unit == jfr::Unit::address) return json.value(Address(content));
          }
          write(content);
        },
        value.content);
  }

  template <class Scalar>
  void write(const Scalar& scalar) const {
    json.value(scalar);
  }
  template <class Shared>
  void write(const std::shared_ptr<const Shared>& shared) const {
    shared ? write(*shared) : json.null();
  }
  void write(std::monostate /*null*/) const { json.null(); }
  void write(const jfr::Class& java_class) const { json.value(java_class.name); }
  void write(const jfr::Method& method) const {
    json.object([&] { write_members(method); });
  }
  void write(const jfr::Value::Struct& members) const { write(members.fields); }

  void write(const jfr::Value::Array& array) const {
    json.array([&] {
      for (const jfr::Value& element : array.elements) write(element);
    });
  }

  void write(const std::vector<jfr::Value>& fields) const {
    json.object([&] {
      for (const jfr::Value& field : fields) {
        json.key(field.name);
        write(field);
      }
    });
  }

  void write(const jfr::Thread& thread) const {
    json.object([&] {
      json.member("name", thread.name);
      json.member("java_id", thread.java_id);
      json.member("os_id", thread.os_id);
      json.member("virtual", thread.is_virtual);
    });
  }

  void write(const jfr::Stack& stack) const {
    json.object([&] {
      json.objects("frames", first_of(stack.frames, frames), [&](const jfr::Frame& frame) {
        write_members(frame.method ? *frame.method : unknown_method);
        json.member("line", frame.line >= 0 ? std::optional(frame.line) : std::nullopt);
        json.member("bci", frame.bci);
        json.member("kind", frame_kind(frame.type));
        json.member("inlined", frame.type == jfr::FrameType::inlined);
      });
      json.member("truncated", stack.truncated || stack.frames.size() > frames);
    });
  }

  void write_members(const jfr::Method& method) const {
    json.member("class", method.class_name);
    json.member("method", method.name);
    json.member("descriptor", method.descriptor);
    json.member("hidden", method.hidden);
  }

  const jfr::Method unknown_method{};
};

}  // namespace

void write_text(TextWriter& text, const jfr::Event& event, std::uint64_t frames) {
  EventText(text, event.utc_offset_seconds, frames).write(event);
}

void write_json(JsonWriter& json, const jfr::Event& event, std::uint64_t frames) {
  const EventJson writer{json, frames};
  json.member("type", event.type);
  json.member("time", iso_time(event.start_ns));
  json.member("start_ns", event.start_ns);
  json.member("duration_ns", event.duration_ns);
  json.key("thread");
  writer.write(event.thread);
  json.key("stack");
  writer.write(event.stack);
  json.key("fields");
  writer.write(event.fields);
}

}  // namespace vmcore::report
