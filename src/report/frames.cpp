#include "vmcore/report/frames.hpp"

#include <algorithm>

#include "vmcore/report/thread_lines.hpp"
#include "vmcore/report/values.hpp"

namespace vmcore::report {
namespace {

NamedValue as_named_value(const FrameValue& value) {
  return {value.name,
          value.type,
          value.value,
          {value.referent.java_class, value.text, std::nullopt, value.display}};
}

void write_wait_line(TextWriter& text, const LockWait& wait) {
  if (wait.initializing != nullptr)
    return text.tabbed_line("- waiting on the Class initialization monitor for {}",
                            wait.initializing->name);
  constexpr std::array kPhrases{"waiting to lock", "waiting to re-lock in wait()", "waiting on",
                                "parking to wait for "};
  text.tabbed_line("- {} {}", kPhrases.at(static_cast<std::size_t>(wait.kind)),
                   show_lock(wait.object, wait.type));
}

void write_monitor_line(TextWriter& text, const FrameMonitor& monitor) {
  const FrameValue& owner = monitor.owner;
  // As in jstack, the frame that entered a monitor says "locked" even while wait() has released it.
  const char* phrase =
      monitor.state == MonitorState::waiting_to_lock ? "waiting to lock" : "locked";
  if (owner.eliminated) phrase = "eliminated";
  if (owner.location == ValueLocation::virtual_object) {
    text.tabbed_line("- {} <owner is scalar replaced> ({})", phrase, show_type(owner.referent));
  } else if (owner.object()) {
    text.tabbed_line("- {} {}", phrase, show_lock(owner.object(), owner.referent));
  }
}

std::string show_frame_value(const FrameValue& value) {
  if (value.location == ValueLocation::optimized_out) return "<optimized out>";
  if (value.location == ValueLocation::virtual_object) {
    const JavaClass* type = value.referent.java_class;
    return fmt::format("<virtual object {}> {}", value.object_id,
                       type != nullptr ? type->name : "");
  }
  std::string notes = value.register_name;
  const auto note = [&](bool applies, std::string_view word) {
    if (applies) notes.append(notes.empty() ? "" : ", ").append(word);
  };
  note(value.location == ValueLocation::constant, "constant");
  note(value.compressed, "compressed");
  note(value.guessed, "guessed");
  const std::string shown = show_value(as_named_value(value));
  return notes.empty() ? shown : fmt::format("{}  ({})", shown, notes);
}

/// The reader bounds the depth of virtual objects.
void write_value_lines(TextWriter& text, const std::vector<FrameValue>& values,
                       std::string_view unnamed, std::size_t indent) {
  for (const FrameValue& value : values) {
    text.tabbed_line("{:{}}{}{}{} = {}", "", indent, value.type, value.type.empty() ? "" : " ",
                     value.name.empty() ? fmt::format("{}[{}]", unnamed, value.slot) : value.name,
                     show_frame_value(value));
    write_value_lines(text, value.fields, "field", indent + 2);
  }
}

void write_frame_value(JsonWriter& json, const FrameValue& value) {
  json.text_or_null("name", value.name);
  json.text_or_null("type", value.type);
  json.member("value", value.value ? value.value->datum() : Datum());
  const bool is_virtual = value.location == ValueLocation::virtual_object;
  if (is_virtual || (value.value && value.value->kind == JavaKind::reference)) {
    write_class_name(json, "class", value.referent.java_class);
  }
  if (value.text) json.member("text", *value.text);
  if (value.display) json.member("display", *value.display);
  if (value.value) json.member("kind", name_of(value.value->kind));
  json.member("slot", value.slot);
  json.member("location", name_of(value.location));
  json.member("compressed", value.compressed);
  json.member("guessed", value.guessed);
  if (value.address) json.member("address", value.address);
  if (value.location == ValueLocation::in_register) {
    json.member("register", value.register_name);
    if (!value.value) json.member("unreadable", true);
  }
  if (!is_virtual) return;
  json.member("id", value.object_id);
  json.objects("fields", value.fields,
               [&](const FrameValue& each) { write_frame_value(json, each); });
}

}  // namespace

std::string show_thread(std::string_view name, std::int64_t id, std::size_t characters) {
  return name.empty() ? fmt::format("#{}", id) : quote(name, characters);
}

std::string show_type(const ObjectType& type) {
  if (type.java_class == nullptr) return "an unreadable object";
  if (type.mirrored == nullptr) return "a " + type.java_class->name;
  return fmt::format("a {} for {}", type.java_class->name, type.mirrored->name);
}

std::string show_lock(Address object, const ObjectType& type) {
  return fmt::format("<{:#018x}> ({})", object.value(), show_type(type));
}

void write_frame_line(TextWriter& text, const Frame& frame) {
  // Only Java frames start with "at", so that thread-dump analyzers pass over the others.
  text.write_tabbed_line(frame.kind == FrameKind::native ? "C  " : "at ", frame_name(frame));
  if (frame.approximate) text.tabbed_line("- approximate frame");
  if (frame.method().redefined) text.tabbed_line("- class since redefined");
}

void write_frame_locks(TextWriter& text, const Frame& frame, const LockWait* wait) {
  const bool lists_wait =
      std::ranges::count(frame.monitors, MonitorState::waiting_to_lock, &FrameMonitor::state) != 0;
  if (wait != nullptr && !lists_wait) write_wait_line(text, *wait);
  for (const FrameMonitor& monitor : frame.monitors) write_monitor_line(text, monitor);
}

void write_frame(TextWriter& text, const Frame& frame, const LockWait* wait) {
  constexpr std::size_t kIndent = 4;
  write_frame_line(text, frame);
  write_frame_locks(text, frame, wait);
  write_value_lines(text, frame.locals, "local", kIndent);
  write_value_lines(text, frame.stack, "stack", kIndent);
}

void write_frame_members(JsonWriter& json, const Frame& frame, bool with_values) {
  json.text_or_null("class", frame.method().class_name);
  json.text_or_null("method", frame.method().name);
  json.text_or_null(
      "file", frame.kind == FrameKind::native ? frame.native().source_file : frame.method().file);
  json.member("line", frame.line);
  json.member("bci", frame.bci);
  json.member("kind", name_of(frame.kind));
  json.member("inlined", frame.inlined);
  json.member("approximate", frame.approximate);
  if (frame.deoptimized) json.member("deoptimized", true);
  if (frame.method().redefined) json.member("redefined", true);
  if (frame.in_virtual_thread) json.member("in_virtual_thread", true);
  if (frame.kind == FrameKind::native) {
    json.member("pc", frame.pc);
    if (frame.signal)
      json.member("signal", *frame.signal != 0 ? signal_name(*frame.signal) : "unknown");
    json.text_or_null("symbol", frame.native().symbol);
    if (!frame.native().symbol.empty()) json.member("symbol_offset", frame.native().symbol_offset);
    json.text_or_null("module", frame.native().module);
    if (!frame.native().module.empty()) json.member("module_offset", frame.native().module_offset);
  }
  json.objects("monitors", frame.monitors, [&](const FrameMonitor& monitor) {
    json.reference("object", monitor.owner.object());
    write_class_name(json, "class", monitor.owner.referent.java_class);
    json.member("state", name_of(monitor.state));
    json.member("eliminated", monitor.owner.eliminated);
    if (with_values) json.key("owner").object([&] { write_frame_value(json, monitor.owner); });
  });
  if (!with_values) return;
  const auto write_each = [&](const FrameValue& value) { write_frame_value(json, value); };
  json.objects("locals", frame.locals, write_each);
  json.objects("stack", frame.stack, write_each);
}

}  // namespace vmcore::report
