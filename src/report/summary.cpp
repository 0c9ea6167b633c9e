#include "vmcore/report/summary.hpp"

#include <fmt/chrono.h>

#include <map>

#include "vmcore/analysis/diagnoses.hpp"
#include "vmcore/analysis/mixed_stacks.hpp"
#include "vmcore/analysis/signature.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/heap.hpp"
#include "vmcore/report/info.hpp"
#include "vmcore/report/leaks.hpp"
#include "vmcore/report/masker.hpp"
#include "vmcore/report/threads.hpp"

namespace vmcore::report {
namespace {

std::string describe_heap(const Summary& summary) {
  std::string line = summary.histogram
                         ? fmt::format("{} in {}", human_bytes(summary.histogram->total.bytes),
                                       counted(summary.histogram->total.instances, "object"))
                         : "not walked";
  if (summary.histogram && summary.histogram->method == "trace") line += " (garbage not counted)";
  if (summary.max_heap_bytes)
    line += fmt::format(", limit {}", human_bytes(*summary.max_heap_bytes));
  return line;
}

/// "12 Java (7 RUNNABLE, 5 WAITING), 8 other".
std::string describe_threads(const Summary& summary) {
  std::map<std::string, std::uint64_t> by_state;
  std::uint64_t java_threads = 0;
  std::uint64_t others = summary.process->threads.size();
  for (const JavaThread& thread : summary.scene.threads) {
    if (!thread.address) continue;
    ++java_threads;
    ++by_state[thread.state.empty() ? "UNKNOWN" : thread.state];
    if (thread.os_thread != nullptr && others != 0) --others;
  }
  if (java_threads == 0) return fmt::format("{}, none known to run Java", with_commas(others));
  std::vector<std::string> parts;
  parts.reserve(by_state.size());
  for (const auto& [state, count] : by_state) {
    parts.push_back(fmt::format("{} {}", with_commas(count), state));
  }
  return fmt::format("{} Java ({}), {} other", with_commas(java_threads), fmt::join(parts, ", "),
                     with_commas(others));
}

/// "metaspace 12.0 MiB, code cache 2.1 MiB of 240 MiB".
std::string describe_gauges(std::span<const Gauge> gauges) {
  std::vector<std::string> parts;
  for (const Gauge& gauge : gauges) {
    if (gauge.used_bytes.value_or(0) == 0 || gauge.pool == MemoryPool::class_space) continue;
    std::string name(name_of(gauge.pool));
    std::ranges::replace(name, '_', ' ');
    parts.push_back(fmt::format("{} {}{}", name, human_bytes(gauge.used_bytes.value_or(0)),
                                gauge.limit_bytes ? " of " + human_bytes(*gauge.limit_bytes) : ""));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string time_of_core(const VmClock& clock) {
  const std::time_t seconds =
      (clock.start_milliseconds + static_cast<std::int64_t>(clock.uptime_seconds * 1000)) / 1000;
  return fmt::format("{:%FT%TZ}", fmt::gmtime(seconds));
}

std::string describe_clock(const VmClock& clock) {
  constexpr double kMinute = 60;
  constexpr double kHour = 60 * kMinute;
  constexpr double kDay = 24 * kHour;
  const double seconds = clock.uptime_seconds;
  std::string uptime = fmt::format("{:.1f} s", seconds);
  for (const auto& [length, unit] :
       {std::pair(kMinute, "minutes"), std::pair(kHour, "hours"), std::pair(kDay, "days")}) {
    if (seconds >= 2 * length) uptime = fmt::format("{:.1f} {}", seconds / length, unit);
  }
  return clock.is_lower_bound
             ? fmt::format("{} or later, after at least {}", time_of_core(clock), uptime)
             : fmt::format("{}, after {}", time_of_core(clock), uptime);
}

std::string describe_activity(const VmActivity& activity, Detail detail) {
  constexpr std::size_t kShownMutexes = 2;
  constexpr std::size_t kNameCharacters = 30;
  std::vector<std::string> parts;
  if (!activity.operation.empty()) parts.push_back("operation " + activity.operation);
  const std::span shown = first_of(activity.mutexes, detail == Detail::all ? kAll : kShownMutexes);
  for (const HeldMutex& mutex : shown)
    parts.push_back(fmt::format("{} held by {}", mutex.name, quote(mutex.owner, kNameCharacters)));
  if (shown.size() < activity.mutexes.size())
    parts.push_back(counted(activity.mutexes.size() - shown.size(), "more lock"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void add_activity_rows(Table& facts, const Summary& summary, std::span<const Diagnosis> diagnoses,
                       Detail detail) {
  const CrashCauses& causes = summary.scene.causes;
  const std::optional<CompileTask>& task = causes.running ? causes.running : causes.compiling;
  if (task && (diagnoses.empty() || !diagnoses.front().explains_crash())) {
    facts.row({causes.running ? "Compiled" : "Compiling",
               fmt::format("{}.{} ({}); to rule out the compiler, add {}", task->method->class_name,
                           task->method->name, describe_compilation(*task),
                           quote_for_shell(task->exclude_option))});
  }
  if (const std::string activity = describe_activity(summary.activity, detail); !activity.empty())
    facts.row({"In the VM", activity});
}

void write_vitals(JsonWriter& json, const Summary& summary) {
  json.objects("gauges", summary.symptoms.gauges, [&](const Gauge& gauge) {
    json.member("name", name_of(gauge.pool));
    json.member("used_bytes", gauge.used_bytes);
    json.member("limit_bytes", gauge.limit_bytes);
  });
  json.key("clock");
  if (!summary.clock) return json.null();
  json.object([&] {
    json.member("time", time_of_core(*summary.clock));
    json.member("uptime_seconds", summary.clock->uptime_seconds);
    json.member("at_least", summary.clock->is_lower_bound);
  });
}

void write_threads(JsonWriter& json, const CrashScene& scene) {
  json.objects("threads", scene.threads, [&](const JavaThread& thread) {
    json.member("name", thread.name);
    json.member("tid", thread.tid);
    json.text_or_null("state", thread.state);
    json.member("crashed", is_crashed(thread, scene.crash));
  });
  write_deadlocks(json, scene.deadlocks);
}

void write_top_classes(TextWriter& text, const Histogram& histogram, std::uint64_t top) {
  constexpr std::size_t kNameCharacters = 100;
  text.blank();
  Table table(">>><");
  table.row({"share", "bytes", "objects", "class"});
  for (const HistogramRow& row : first_of(histogram.rows, top)) {
    table.row({percent_of(row.bytes, histogram.total.bytes), human_bytes(row.bytes),
               with_commas(row.instances), shorten(row.java_class->name, kNameCharacters)});
  }
  table.write(text);
}

}  // namespace

void write_text(TextWriter& text, const Summary& summary, std::uint64_t top, Detail detail) {
  constexpr std::size_t kCommandCharacters = 100;
  const std::vector<Diagnosis> diagnoses = diagnose(summary);
  text.line("{}", describe_ending(summary.scene, diagnoses));
  if (summary.gc) text.line("the core was taken in {}", describe(*summary.gc));
  write_diagnoses(text, diagnoses, detail == Detail::all ? kAll : summary.was_running() ? 5 : 1);
  text.blank();
  write_crash(text, summary.scene, detail);
  Table facts("<<");
  add_identity_rows(facts, *summary.process, summary.vm);
  facts.row(
      {"Main", with_mask_hint(shorten(summary.command_line.java_command, kCommandCharacters))});
  facts.row({"Threads", describe_threads(summary)});
  if (summary.loaded_classes) facts.row({"Classes", with_commas(*summary.loaded_classes)});
  facts.row({"Heap", describe_heap(summary)});
  if (const std::string gauges = describe_gauges(summary.symptoms.gauges); !gauges.empty())
    facts.row({"Memory", gauges});
  if (summary.clock) facts.row({"Time", describe_clock(*summary.clock)});
  add_activity_rows(facts, summary, diagnoses, detail);
  if (is_request_too_large(summary)) {
    facts.row({"Cause", std::string(kRequestTooLarge)});
  } else if (summary.suspect &&
             (diagnoses.empty() ||
              diagnoses.front().message.find(summary.suspect->description) == std::string::npos)) {
    facts.row({"Suspect", summary.suspect->description});
  }
  facts.write(text);
  if (summary.histogram) write_top_classes(text, *summary.histogram, top);
}

void write_json(JsonWriter& json, const Summary& summary, std::uint64_t top) {
  const std::optional<Histogram>& histogram = summary.histogram;
  write_identity(json, *summary.process, summary.vm);
  const std::vector<Diagnosis> diagnoses = diagnose(summary);
  json.member("headline", describe_ending(summary.scene, diagnoses));
  json.member("signature", crash_signature(summary.scene, diagnoses).signature);
  write_crash(json, summary.scene);
  write_threads(json, summary.scene);
  json.member("java_command", summary.command_line.java_command);
  json.member("loaded_classes", summary.loaded_classes);
  json.key("heap").object([&] {
    json.member("used_bytes", histogram ? std::optional(histogram->total.bytes) : std::nullopt);
    json.member("objects", histogram ? std::optional(histogram->total.instances) : std::nullopt);
    json.member("max_bytes", summary.max_heap_bytes);
    json.member("gc_in_progress", summary.gc_in_progress);
    write_gc_state(json, summary.gc);
  });
  write_vitals(json, summary);
  write_diagnoses(json, diagnoses);
  json.text_or_null("vm_operation", summary.activity.operation);
  json.objects("vm_mutexes", summary.activity.mutexes, [&](const HeldMutex& mutex) {
    json.member("name", mutex.name);
    json.member("owner", mutex.owner);
  });
  json.key("suspect");
  summary.suspect ? json.object([&] { write_suspect_members(json, *summary.suspect); })
                  : json.null();
  write_histogram_rows(
      json, "top_classes",
      histogram ? first_of(histogram->rows, top) : std::span<const HistogramRow>());
}

}  // namespace vmcore::report
