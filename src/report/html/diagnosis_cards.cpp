#include "report/html/sections.hpp"
#include "vmcore/analysis/top.hpp"

namespace vmcore::report::html {
namespace {

/// One column of boxes, which fits a phone. A cycle's last arrow runs back up the side.
void write_wait_graph(Page& page, const Diagnosis& diagnosis) {
  constexpr std::size_t kMostBoxes = 24;
  const auto boxes = first_of(diagnosis.waits, kMostBoxes);
  if (boxes.empty()) return;
  page.add("<ol class='waits{}'>", diagnosis.is_cycle ? " cycle" : "");
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const bool is_thread = i % 2 == 0;
    if (i != 0) page.add("<li class='arrow'>{}", is_thread ? "held up by" : "waiting for");
    page.add("<li class='{}'>{}", is_thread ? "waiter" : "awaited", boxes[i]);
  }
  if (boxes.size() < diagnosis.waits.size())
    page.add("<li class='arrow'>and so on<li class='waiter'>...");
  page.add("</ol>");
}

}  // namespace

void write_diagnosis_cards(Page& page, std::span<const Diagnosis> diagnoses) {
  constexpr std::uint64_t kMostCards = 20;
  if (diagnoses.empty()) return;
  page.section("diagnoses", "What is wrong");
  const std::uint64_t left = page.list(diagnoses, kMostCards, [&](const Diagnosis& each) {
    page.add("<div class='card bad'><p>{}</p>", each.message);
    write_wait_graph(page, each);
    page.add("<p class='more'>Next: <code>{}</code></p></div>\n", each.command);
  });
  page.left_out(left, "diagnoses", "summary --json");
}

}  // namespace vmcore::report::html
