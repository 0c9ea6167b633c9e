#include "cli/output_option.hpp"
#include "vmcore/base/names.hpp"
#include "vmcore/report/jfr_recovery.hpp"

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
  throw UsageError(FindingKind::unknown_event_type,
                   fmt::format("the recording has no event type {}{}", globs,
                               nearest.suggestion().empty() ? "; without --events they are listed"
                                                            : nearest.suggestion()));
}

/// `recording` is a path, or bytes.
template <class Recording>
void read_recording(Invocation& call, const Recording& recording) {
  const std::uint64_t frames = stack_depth(call);
  const std::uint64_t top = call.top();
  const jfr::EventCounts counts = jfr::count_events(recording, call.findings());
  if (!call.has("events")) return call.answer(counts, top);

  // What a damaged recording does not declare, it may still have had.
  if (call.findings().complete()) require_event_type(counts, call.option("events"));
  const auto for_each_event = [&](const auto& write) {
    jfr::EventReader events(recording, call.option("events"), call.findings());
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

void recover_to_file(Invocation& call) {
  constexpr std::uint64_t kTopTypes = 10;
  if (call.has("events")) {
    throw UsageError(
        FindingKind::bad_option,
        "--events cannot be used with -o; write the file, then run `jfr FILE --events`");
  }
  const jfr::RecoveryOptions options{required_output(call, "last.jfr"), call.option("repository"),
                                     call.has("force")};
  call.answer(jfr::recover(call.runtime(), options, call.findings()), call.top(kTopTypes));
}

void run_jfr(Invocation& call) {
  const std::filesystem::path path = call.arguments()[0];
  if (call.has("repository") && !call.has("output"))
    throw UsageError(FindingKind::bad_option, "--repository needs a core, and -o FILE to write to");
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError(FindingKind::not_a_file,
                     fmt::format("{} is a directory; name a recording in it, or give "
                                 "it as `jfr CORE -o FILE --repository DIR`",
                                 path.string()));
  }
  if (!jfr::is_recording(path)) {
    if (call.has("output")) return recover_to_file(call);
    return read_recording(call, Bytes(jfr::recover_in_memory(call.runtime(), call.findings())));
  }
  if (call.has("output")) {
    throw UsageError(FindingKind::bad_option,
                     fmt::format("{} is a recording already, and -o recovers one "
                                 "from a core; leave out -o to read it",
                                 path.string()));
  }
  read_recording(call, path);
}

}  // namespace

Command jfr_command() {
  return {.name = "jfr",
          .topic = Topic::ending,
          .arguments = "RECORDING|CORE",
          .summary = "read a flight recording, or recover one",
          .details =
              "Counts the events of a flight recording by type, or prints them. The file may be "
              "compressed, zipped, cut short or unfinished. Of a core, it reads the events that "
              "were still "
              "in memory, and -o writes them as a recording that the JDK's tools accept.",
          .example = "core.1234 -o last.jfr --repository /tmp",
          .options = {{"events", "GLOB", "print the events of these types, separated by commas"},
                      {"stack-depth", "N", "show N frames of a stack instead of 5, or `all`"},
                      {"output,o", "FILE",
                       "write a core's events to this file, or - for standard output"},
                      {"repository", "DIR", "join them to the chunks that the VM left there"},
                      {"force", "", "do so even if the VM's crash handler wrote the recording"},
                      kTopOption},
          .run = run_jfr,
          .needs = {Part::flight_recorder}};
}

}  // namespace vmcore::cli
