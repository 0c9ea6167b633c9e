#include <algorithm>

#include "report/html/sections.hpp"
#include "vmcore/analysis/signature.hpp"
#include "vmcore/analysis/top.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/crash.hpp"
#include "vmcore/report/html.hpp"
#include "vmcore/report/jfr_recovery.hpp"
#include "vmcore/report/masker.hpp"
#include "vmcore/report/process_facts.hpp"
#include "vmcore/report/summary.hpp"

namespace vmcore::report {
namespace html {
namespace {

bool is_short_of_memory(const Summary& summary) {
  const std::optional<Crash>& crash = summary.scene.crash;
  return (crash && crash->kind == CrashKind::out_of_memory) || is_collecting_without_gain(summary);
}

void write_integrity_tile(Page& page, const std::optional<Verification>& verification) {
  if (!verification) return page.tile(Tone::warning, "findings", "Integrity", "Not checked");
  if (verification->verdict == Verdict::corrupt) {
    page.tile(Tone::bad, "findings", "Integrity",
              fmt::format("Corrupt: {}{}", verification->has_more_defects ? "at least " : "",
                          counted(verification->defects.size(), "finding")));
  } else if (verification->verdict == Verdict::clean) {
    page.tile(Tone::good, "findings", "Integrity", "Clean");
  } else {
    page.tile(Tone::warning, "findings", "Integrity", "Inconclusive");
  }
}

void write_tiles(Page& page, const CoreReport& core_report, std::span<const Diagnosis> diagnoses,
                 std::span<const Finding> warnings) {
  const Summary& summary = core_report.summary;
  page.add("<div class='tiles'>");
  write_integrity_tile(page, core_report.verification.result);
  if (const std::optional<ThreadDump>& dump = core_report.threads.result) {
    const std::size_t cycles = dump->deadlocks.size();
    const auto hang = std::ranges::find_if(diagnoses, &Diagnosis::is_hang);
    if (cycles == 0 && hang != diagnoses.end()) {
      page.tile(Tone::bad, "diagnoses", "Hang", hang->title);
    } else {
      page.fault_tile(cycles != 0 ? "deadlocks" : "threads", "Deadlocks", cycles,
                      std::ranges::all_of(dump->threads, [](const JavaThread& each) {
                        return each.broken_because.empty();
                      }));
    }
    page.tile(Tone::plain, "threads", "Threads", with_commas(dump->threads.size()));
  }
  if (summary.histogram) {
    const std::string limit =
        summary.max_heap_bytes ? " of " + human_bytes(*summary.max_heap_bytes) : "";
    page.tile(is_short_of_memory(summary) ? Tone::bad : Tone::plain, "histogram", "Heap",
              human_bytes(summary.histogram->total.bytes) + limit);
  }
  if (!warnings.empty() && warnings.front().severity != Severity::note)
    page.tile(Tone::warning, "warnings", "This report", "Partial");
  page.add("</div>\n");
}

void write_facts(Page& page, const Summary& summary, std::span<const Diagnosis> diagnoses) {
  constexpr std::uint64_t kMostArguments = 100;
  const VmInfo& vm = summary.vm;
  page.add("<dl><dt>Process<dd>{}, pid {}<dt>VM<dd>{} {}, {} collector{}", summary.process->name,
           summary.process->pid, vm.name, vm.version, vm.collector,
           summary.gc ? ", in " + describe(*summary.gc) : "");
  page.add("<dt>Main<dd><code>{}</code><dt>Options<dd><code>", summary.command_line.java_command);
  const std::uint64_t left =
      page.list(summary.command_line.jvm_args, kMostArguments,
                [&](const std::string& each) { page.add("<span>{}</span> ", each); });
  if (left != 0) page.add("and {} more", with_commas(left));
  page.add("</code><dt>Signature<dd><code>{}</code></dl>\n",
           crash_signature(summary.scene, diagnoses).signature);
  if (has_mask(summary.command_line.java_command) ||
      std::ranges::any_of(summary.command_line.jvm_args, has_mask)) {
    page.add(
        "<p class='more'>What may be secret is masked. <code>info</code> shows the command line, "
        "and <code>report --show-secrets</code> masks nothing.</p>\n");
  }
}

void write_verdict(Page& page, const CoreReport& core_report, std::string_view core,
                   std::span<const Diagnosis> diagnoses, std::span<const Finding> warnings) {
  const CrashScene& scene = core_report.summary.scene;
  page.add("<p class='eyebrow'>{}</p><h1 class='{}'>{}</h1>\n", core,
           name_of(scene.crash || !diagnoses.empty() ? Tone::bad : Tone::plain),
           describe_ending(scene, diagnoses));
  if (is_request_too_large(core_report.summary)) {
    page.add("<p class='cause'>Cause: {}.</p>\n", kRequestTooLarge);
  } else if (const std::optional<Leaks>& leaks = core_report.leaks.result;
             is_short_of_memory(core_report.summary) && leaks && !leaks->suspects.empty()) {
    page.add("<p class='cause'><a href='#leaks'>First suspect</a>: {}.</p>\n",
             leaks->suspects.front().description);
  }
  write_tiles(page, core_report, diagnoses, warnings);
  write_facts(page, core_report.summary, diagnoses);
}

void write_recording(Page& page, const jfr::LastEvents& recording) {
  page.section("recording", "Last events");
  page.add("<p class='lead'>{}.</p>", describe_recording(recording));
  if (recording.events.empty()) return;
  page.add("<div class='scroll'><table><thead><tr><th>Ended<th>Event<th>Thread<th>Fields<tbody>");
  const std::uint64_t left =
      page.list(recording.events | std::views::reverse, kAll, [&](const jfr::Event& event) {
        page.add("<tr>");
        for (const std::string& cell : event_cells(event)) page.add("<td><code>{}</code>", cell);
      });
  page.add("</table></div>\n");
  page.left_out(left, "events", "jfr");
  if (recording.masked_texts != 0)
    page.add("<p class='more'>{}.</p>\n", describe_masked_fields(recording));
}

}  // namespace
}  // namespace html

std::string html_report(const CoreReport& core_report, std::string_view core,
                        std::span<const Finding> warnings, const jfr::LastEvents* recording) {
  using namespace html;
  Page page;
  const std::vector<Diagnosis> diagnoses = diagnose(core_report.summary);
  write_verdict(page, core_report, core, diagnoses, warnings);
  write_diagnosis_cards(page, diagnoses);
  write_crashed_stack(page, core_report.summary.scene);
  write_deadlocks(page, core_report.threads);
  // Damage explains a crash sooner than anything below does.
  const std::optional<Verification>& verification = core_report.verification.result;
  const bool is_corrupt = verification && verification->verdict == Verdict::corrupt;
  if (is_corrupt) write_findings(page, core_report.verification);
  const bool leads_with_threads =
      !diagnoses.empty() &&
      (diagnoses.front().is_hang() || diagnoses.front().kind == DiagnosisKind::thread_limit);
  if (leads_with_threads) write_thread_groups(page, core_report.threads);
  const bool leads_with_native =
      !diagnoses.empty() && (diagnoses.front().kind == DiagnosisKind::native_memory ||
                             diagnoses.front().kind == DiagnosisKind::mapping_limit);
  if (leads_with_native) write_native_memory(page, core_report.native_memory);
  if (recording != nullptr) write_recording(page, *recording);
  write_suspects(page, core_report.leaks);
  write_treemap(page, core_report.retained);
  write_histogram(page, core_report.summary.histogram);
  write_heap_map(page, core_report);
  if (!leads_with_native) write_native_memory(page, core_report.native_memory);
  if (!leads_with_threads) write_thread_groups(page, core_report.threads);
  if (!is_corrupt) write_findings(page, core_report.verification);
  page.warnings(warnings);
  return page.finish(
      fmt::format("{}: {}", core, describe_ending(core_report.summary.scene, diagnoses)));
}

std::string html_report(const Process& process, std::string_view core,
                        std::span<const Finding> warnings) {
  constexpr std::string_view kHeadline =
      "The core is cut so short that nothing about Java can be read.";
  using namespace html;
  Page page;
  page.add("<p class='eyebrow'>{}</p><h1 class='warning'>{}</h1>\n", core, kHeadline);
  page.warnings(warnings);
  page.section("process", "What is left");
  page.add("<pre>");
  page.lines([&](TextWriter& text) { write_process_facts(text, process, kAll); });
  page.add("</pre>");
  return page.finish(fmt::format("{}: {}", core, kHeadline));
}

}  // namespace vmcore::report
