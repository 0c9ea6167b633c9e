#include "vmcore/report/summary.hpp"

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

/// '"a" waits for "b", which waits for "a"'.
std::string describe_cycle(const CrashScene& scene, const std::vector<std::size_t>& cycle) {
  constexpr std::size_t kNameCharacters = 40;
  constexpr std::size_t kLongestShown = 3;
  const auto name = [&](std::size_t position) {
    const JavaThread& thread = scene.threads[cycle[position % cycle.size()]];
    return show_thread(thread.name, thread.id, kNameCharacters);
  };
  std::string line = fmt::format("{} waits for {}", name(0), name(1));
  if (cycle.size() > kLongestShown) {
    return fmt::format("{}, and so on around {} threads", line, with_commas(cycle.size()));
  }
  for (std::size_t i = 2; i <= cycle.size(); ++i) line += ", which waits for " + name(i);
  return line;
}

void add_deadlock_rows(Table& facts, const CrashScene& scene) {
  constexpr std::size_t kRows = 2;
  const std::size_t count = scene.deadlocks.size();
  const std::size_t shown = count <= kRows ? count : kRows - 1;
  for (const Deadlock& deadlock : first_of(scene.deadlocks, shown)) {
    facts.row({"Deadlock", describe_cycle(scene, deadlock.threads)});
  }
  if (shown < count) {
    facts.row({"", fmt::format("and {} more; the threads command shows all", count - shown)});
  }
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

void write_text(TextWriter& text, const Summary& summary, std::uint64_t top) {
  constexpr std::size_t kCommandCharacters = 100;
  text.line("{}", describe_ending(summary.scene));
  if (summary.gc) text.line("the core was taken in {}", describe(*summary.gc));
  text.blank();
  write_crash(text, summary.scene);
  Table facts("<<");
  add_identity_rows(facts, *summary.process, summary.vm);
  facts.row(
      {"Main", with_mask_hint(shorten(summary.command_line.java_command, kCommandCharacters))});
  facts.row({"Threads", describe_threads(summary)});
  add_deadlock_rows(facts, summary.scene);
  if (summary.loaded_classes) facts.row({"Classes", with_commas(*summary.loaded_classes)});
  facts.row({"Heap", describe_heap(summary)});
  if (is_request_too_large(summary)) {
    facts.row({"Cause", std::string(kRequestTooLarge)});
  } else if (summary.suspect) {
    if (is_collecting_without_gain(summary))
      facts.row({"Cause", "the heap is nearly all reachable, so collections free next to nothing"});
    facts.row({"Suspect", summary.suspect->description});
  }
  facts.write(text);
  if (summary.histogram) write_top_classes(text, *summary.histogram, top);
}

void write_json(JsonWriter& json, const Summary& summary, std::uint64_t top) {
  const std::optional<Histogram>& histogram = summary.histogram;
  write_identity(json, *summary.process, summary.vm);
  json.member("headline", describe_ending(summary.scene));
  json.member("signature", crash_signature(summary.scene).signature);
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
  json.objects("diagnoses", diagnose(summary), [&](const Diagnosis& each) {
    json.member("kind", name_of(each.kind));
    json.member("message", each.message);
    json.values("threads", each.threads);
    json.member("holder", each.holder);
  });
  json.key("suspect");
  summary.suspect ? json.object([&] { write_suspect_members(json, *summary.suspect); })
                  : json.null();
  write_histogram_rows(
      json, "top_classes",
      histogram ? first_of(histogram->rows, top) : std::span<const HistogramRow>());
}

}  // namespace vmcore::report
