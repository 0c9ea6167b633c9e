#include <ranges>

#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"

namespace vmcore::report {
namespace {

std::span<const VmEvent> newest_events(const EventLog& log, std::uint64_t top) {
  return std::span(log.events).last(std::min<std::uint64_t>(top, log.events.size()));
}

}  // namespace

void write_text(TextWriter& text, const VmEvents& events, std::uint64_t top) {
  for (const EventLog& log : events.logs) {
    if (&log != events.logs.data()) text.blank();
    const std::span<const VmEvent> shown = newest_events(log, top);
    text.line("{} ({})", log.name, counted(log.events.size(), "event"));
    if (shown.size() < log.events.size())
      text.line("  ... {} older; --top N shows more",
                with_commas(log.events.size() - shown.size()));
    for (const VmEvent& event : shown) {
      const std::optional<std::string> thread = events.thread_of(event);
      std::string lead =
          fmt::format("{:10.3f}  {}", event.seconds, thread ? fmt::format("[{}] ", *thread) : "");
      for (const auto line : std::views::split(event.text, '\n'))
        text.line("{:12}{}", std::exchange(lead, ""), std::string_view(line.begin(), line.end()));
    }
  }
}

void write_json(JsonWriter& json, const VmEvents& events, std::uint64_t top) {
  json.objects("logs", events.logs, [&](const EventLog& log) {
    json.member("name", log.name);
    json.objects("events", newest_events(log, top), [&](const VmEvent& event) {
      json.member("seconds", event.seconds);
      json.member("thread", events.thread_of(event));
      json.reference("thread_address", event.thread);
      json.member("text", event.text);
    });
  });
}

}  // namespace vmcore::report
