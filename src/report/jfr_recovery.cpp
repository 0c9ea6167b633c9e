#include "vmcore/report/jfr_recovery.hpp"

#include "formats/jfr/schema.hpp"
#include "report/jfr_values.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/formats/output_file.hpp"

namespace vmcore::report {
namespace {

void write_recorder_status(JsonWriter& json, const RecorderStatus& status) {
  json.values("names", status.recordings);
  json.text_or_null("repository", std::filesystem::path(status.open_chunk).parent_path().string());
  json.text_or_null("crash_file", status.crash_file);
}

}  // namespace

void write_text(TextWriter& text, const jfr::Recovery& recovery, std::uint64_t top) {
  text.line("Wrote {} ({}), with {} from the core", name_of_output(recovery.file),
            human_bytes(recovery.bytes), counted(recovery.events_from_core, "event"));
  write_text(text, recovery.counts, top);
}

void write_json(JsonWriter& json, const jfr::Recovery& recovery, std::uint64_t top) {
  json.member("file", recovery.file.string());
  json.member("bytes", recovery.bytes);
  json.member("events_from_core", recovery.events_from_core);
  json.key("recording").object([&] { write_recorder_status(json, recovery.status); });
  write_json(json, recovery.counts, top);
}

std::string describe_recording(const jfr::LastEvents& last) {
  constexpr std::size_t kNameCharacters = 40;
  constexpr std::size_t kNames = 3;
  std::string words = "Flight recording";
  for (const std::string& name : first_of(last.status.recordings, kNames))
    words += (words.ends_with('"') ? ", " : " ") + quote(name, kNameCharacters);
  if (!last.status.crash_file.empty())
    return fmt::format("{}: the crash handler wrote it to {}", words, last.status.crash_file);
  if (last.events_in_memory == 0) return words + ": none of its events was found in memory";
  return fmt::format("{}: {} in memory; `jfr CORE -o FILE{}` recovers them", words,
                     counted(last.events_in_memory, "event"),
                     last.status.open_chunk.empty() ? "" : " --repository DIR");
}

std::string describe_masked_fields(const jfr::LastEvents& last) {
  return fmt::format("{} masked; `jfr CORE --events '*'` shows the text",
                     counted(last.masked_texts, "field is", "fields are"));
}

std::vector<std::string> event_cells(const jfr::Event& event) {
  constexpr std::size_t kNameCharacters = 30;
  constexpr std::size_t kFieldCharacters = 60;
  std::string fields = event.duration_ns != 0 ? time_span(event.duration_ns) : "";
  for (const jfr::Value& field : event.fields) {
    if (fields.size() > kFieldCharacters) break;
    fields += (fields.empty() ? "" : ", ") + field.name + " = ";
    append_value(fields, field, event.utc_offset_seconds);
  }
  const std::int64_t end = jfr::clamped_sum(event.start_ns, event.duration_ns);
  const std::string time = clock_time(end, event.utc_offset_seconds);
  return {time.substr(0, time.find(' ')), shorten(event.type, 2 * kNameCharacters),
          event.thread ? quote(event.thread->name, kNameCharacters) : "",
          shorten(fields, kFieldCharacters)};
}

void write_text(TextWriter& text, const std::optional<jfr::LastEvents>& last) {
  if (!last) return;
  text.blank();
  text.line("{}", describe_recording(*last));
  Table table("<<<<");
  for (const jfr::Event& event : last->events) table.row(event_cells(event));
  table.write(text, 2);
  if (last->masked_texts != 0) text.line("  {}", describe_masked_fields(*last));
}

void write_json(JsonWriter& json, const std::optional<jfr::LastEvents>& last) {
  json.key("recording");
  if (!last) return json.null();
  json.object([&] {
    write_recorder_status(json, last->status);
    json.member("events_in_memory", last->events_in_memory);
    json.objects("last_events", last->events,
                 [&](const jfr::Event& event) { write_json(json, event, kAll); });
  });
}

}  // namespace vmcore::report
