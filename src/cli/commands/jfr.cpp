#include "vmcore/report/jfr.hpp"

#include "cli/invocation.hpp"
#include "vmcore/base/names.hpp"

namespace vmcore::cli {
namespace {

std::uint64_t stack_depth(const Invocation& call) {
  constexpr std::uint64_t kTextFrames = 5;
  if (!call.has("stack-depth")) return call.has("json") ? kAll : kTextFrames;
  const std::string depth = call.option("stack-depth");
  if (depth == "0") return 0;
  return depth == "all" ? kAll : count_argument(depth, "--stack-depth");
}

void require_event_type(const jfr::EventCounts& counts, const std::string& globs) {
  NearestName nearest(globs);
  for (const jfr::TypeCount& type : counts.types) {
    if (jfr::matches_type(globs, type.name)) return;
    nearest.consider(type.name);
    nearest.consider(type.name.substr(type.name.find_last_of("./") + 1));
  }
  throw UsageError("unknown_event_type",
                   fmt::format("the recording has no event type {}{}", globs,
                               nearest.suggestion().empty() ? "; without --events they are listed"
                                                            : nearest.suggestion()));
}

void read_recording(Invocation& call, const std::filesystem::path& path) {
  const std::uint64_t frames = stack_depth(call);
  const std::uint64_t top = call.top();
  const jfr::EventCounts counts = jfr::count_events(path, call.findings());
  if (!call.has("events")) return call.answer(counts, top);

  // What a damaged recording does not declare, it may still have had.
  if (call.findings().complete()) require_event_type(counts, call.option("events"));
  const auto for_each_event = [&](const auto& write) {
    jfr::EventReader events(path, call.option("events"), call.findings());
    for (std::uint64_t shown = 0; shown < top; ++shown) {
      const std::optional<jfr::Event> event = events.next();
      if (!event) return;
      write(*event);
    }
  };
  call.answer_with(
      [&](report::TextWriter& text) {
        for_each_event([&](const jfr::Event& event) { write_text(text, event, frames); });
      },
      [&](report::JsonWriter& json) {
        write_json(json, counts, kAll);
        json.key("events").array([&] {
          for_each_event([&](const jfr::Event& event) {
            json.object([&] { write_json(json, event, frames); });
          });
        });
      });
}

void run_jfr(Invocation& call) {
  read_recording(call, call.arguments()[0]);
}

}  // namespace

Command jfr_command() {
  return {.name = "jfr",
          .topic = Topic::overview,
          .arguments = "RECORDING",
          .summary = "read a flight recording",
          .details =
              "Counts the events of a flight recording by type, or prints them. The file may be "
              "compressed, cut short or unfinished.",
          .example = "app.jfr --events 'jdk.GC*,ThreadPark'",
          .options = {{"events", "GLOB", "print the events of these types, separated by commas"},
                      {"stack-depth", "N", "show N frames of a stack instead of 5, or `all`"},
                      kTopOption},
          .run = run_jfr};
}

}  // namespace vmcore::cli
