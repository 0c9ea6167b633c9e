#include <utility>

#include "report/html/sections.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/paths.hpp"

namespace vmcore::report::html {
namespace {

/// A long path keeps both its ends.
void write_leak_path(Page& page, const Path& path) {
  constexpr std::size_t kAtEachEnd = 6;
  if (path.steps.empty()) return;
  page.add("<div><h4>Path from a root</h4><ol class='path'>");
  std::uint64_t skipped = 0;
  for (std::size_t i = 0; i < path.steps.size(); ++i) {
    const PathStep& step = path.steps[i];
    skipped += step.skipped;
    if (i >= kAtEachEnd && i + kAtEachEnd < path.steps.size()) {
      ++skipped;
      continue;
    }
    if (skipped != 0)
      page.add("<li><span>... {}</span>", counted(std::exchange(skipped, 0), "more step"));
    page.add("<li><span>{}{}</span><code>{}</code> <code class='aside'>{}</code>\n",
             i == 0 ? "root: " : "", step.via, show_class(*step.java_class, step.mirrored),
             step.address);
  }
  page.add("</ol></div>");
}

void write_suspect_card(Page& page, const Suspect& suspect) {
  constexpr std::uint64_t kMostClasses = 10;
  page.add("<div class='card'><h3>{}</h3><div class='columns'>", suspect.description);
  write_leak_path(page, suspect.path);
  page.add("<div><h4>Retains {}, most of it in</h4><table>", human_bytes(suspect.retained_bytes));
  std::ignore = page.list(suspect.contents, kMostClasses, [&](const HistogramRow& row) {
    page.add("<tr><td class='n'>{}<td class='n'>{} &times;<td class='wide'><code>{}</code>\n",
             human_bytes(row.bytes), with_commas(row.instances), row.java_class->name);
  });
  page.add("</table></div></div></div>\n");
}

void write_other_waste(Page& page, const Leaks& leaks) {
  constexpr std::uint64_t kMostStrings = 10;
  constexpr std::size_t kCharacters = 80;
  page.add("<details class='item'><summary>Duplicate Strings waste <b>{}</b></summary><table>",
           human_bytes(leaks.duplicate_strings.wasted_bytes));
  std::ignore =
      page.list(leaks.duplicate_strings.worst, kMostStrings, [&](const DuplicateString& each) {
        page.add("<tr><td class='n'>{}<td class='n'>{} &times;<td class='wide'><code>{}</code>\n",
                 human_bytes(each.wasted_bytes), with_commas(each.copies),
                 quote(each.text, kCharacters));
      });
  page.add("</table></details><p class='more'>Direct buffers own {} of native memory in {}.</p>\n",
           human_bytes(leaks.direct_buffers.native_bytes),
           counted(leaks.direct_buffers.count, "buffer"));
}

void write_defect_card(Page& page, const Defect& defect, std::size_t number,
                       const ClassTable& classes) {
  const Tone tone = defect.severity == Severity::corrupt ? Tone::bad : Tone::warning;
  page.add("<div class='card {}' id='finding-{}'><h3>{}. {}", name_of(tone), number, number,
           name_of(defect.kind));
  if (defect.address) page.add(" at <code>{}</code>", defect.address);
  page.add("<span class='tag {}'>{}</span></h3><p>{}</p><table>", name_of(tone),
           name_of(defect.severity), defect.message);
  const auto row = [&](std::string_view name, const std::string& value) {
    page.add("<tr><th>{}<td class='wide'><code>{}</code>\n", name, value);
  };
  if (!defect.found.empty()) {
    row("Found",
        fmt::format("{:02x} |{}|", fmt::join(defect.found, " "), as_printable_ascii(defect.found)));
  }
  if (defect.overrun && defect.overrun->text) row("As text", *defect.overrun->text);
  for (const HeapObject& before : defect.preceding) {
    row("Before it", fmt::format("{} {}, {}", before.address, classes[before.class_id].name,
                                 counted(before.bytes, "byte")));
  }
  if (defect.follow_ons != 0) row("Explains", counted(defect.follow_ons, "further finding"));
  page.add("</table></div>\n");
}

}  // namespace

void write_suspects(Page& page, const Attempted<Leaks>& leaks) {
  constexpr std::uint64_t kMostSuspects = 10;
  page.section("leaks", "Leak suspects");
  if (!leaks.result) return page.unavailable(leaks.why_not);
  const std::vector<Suspect>& suspects = leaks.result->suspects;
  page.add(
      "<p class='lead'>{} is strongly reachable{}.</p>", human_bytes(leaks.result->reachable_bytes),
      suspects.empty() ? ", and no object or class stands out" : ". This is where it accumulates");
  page.left_out(page.list(suspects, kMostSuspects,
                          [&](const Suspect& each) { write_suspect_card(page, each); }),
                "suspects", "leaks");
  write_other_waste(page, *leaks.result);
}

void write_histogram(Page& page, const std::optional<Histogram>& histogram) {
  constexpr std::uint64_t kMostRows = 1000;
  page.section("histogram", "Histogram");
  if (!histogram) return page.unavailable("the heap could not be walked; the warnings say why");
  page.add("<p class='lead'>{} of {} take {}.{}</p>", counted(histogram->total.instances, "object"),
           counted(histogram->rows.size(), "class", "classes"), human_bytes(histogram->total.bytes),
           histogram->method == "trace"
               ? " They were traced from the roots: garbage is not counted."
               : "");
  page.add(
      "<div class='scroll'><table class='sortable'><thead><tr><th class='wide'>Class"
      "<th class='n'>Objects<th class='n' aria-sort='descending'>Bytes<th class='n'>Share"
      "<tbody data-filter='Filter by class'>\n");
  const std::uint64_t left = page.list(histogram->rows, kMostRows, [&](const HistogramRow& row) {
    page.add(
        "<tr><td class='wide'><code>{}</code><td class='n'>{}<td class='n'>{}"
        "<td class='n' data-value='{}'>{}<meter value='{}' max='{}'></meter>\n",
        row.java_class->name, with_commas(row.instances), with_commas(row.bytes), row.bytes,
        percent_of(row.bytes, histogram->total.bytes), row.bytes, histogram->total.bytes);
  });
  page.add("</table></div>");
  page.left_out(left, "classes", "histogram");
}

void write_findings(Page& page, const Attempted<Verification>& verification) {
  page.section("findings", "Findings");
  if (!verification.result) return page.unavailable(verification.why_not);
  const Verification& result = *verification.result;
  page.add("<p class='lead'>{}</p><p class='names'>",
           result.verdict == Verdict::clean     ? "No damage was found."
           : result.verdict == Verdict::corrupt ? "The process's own data is damaged."
                                                : "Not everything could be checked.");
  for (const CheckResult& check : result.checks) {
    const Tone tone = check.verdict == Verdict::clean     ? Tone::good
                      : check.verdict == Verdict::corrupt ? Tone::bad
                                                          : Tone::warning;
    page.add("<span class='tag {}'>{} {}: {}</span> ", name_of(tone), with_commas(check.examined),
             check.unit, name_of(check.verdict));
  }
  page.add("</p>\n");
  std::size_t number = 0;
  const std::uint64_t left = page.list(result.defects, kMostDefects, [&](const Defect& defect) {
    write_defect_card(page, defect, ++number, *result.classes);
  });
  page.left_out(left, "findings", "verify --top all");
}

}  // namespace vmcore::report::html
