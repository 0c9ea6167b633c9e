#include "report/html/sections.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/report/native/native_memory.hpp"

namespace vmcore::report::html {

void write_native_memory(Page& page, const Attempted<NativeMemory>& attempted) {
  constexpr std::uint64_t kListed = 10;
  page.section("native", "Native memory");
  if (!attempted.result) return page.unavailable(attempted.why_not);
  const NativeMemory& native = *attempted.result;
  page.add("<p class='lead'>The process had touched {}{} of its own memory.</p>",
           native.is_exact ? "" : "at least ", human_bytes(native.anonymous_bytes));
  page.add(
      "<div class='scroll'><table><thead><tr><th class='wide'>Area<th class='n'>Reserved<th "
      "class='n'>Touched<tbody>\n");
  for (const AreaUse& each : native.areas) {
    page.add(
        "<tr><td class='wide'>{}<td class='n'>{}<td class='n'>{}<meter value='{}' "
        "max='{}'></meter>\n",
        title_of(each.area), human_bytes(each.reserved_bytes), human_bytes(each.bytes), each.bytes,
        native.areas.front().bytes);
  }
  page.add("</table></div><pre>");
  page.lines([&](TextWriter& text) { write_native_details(text, native, kListed); });
  page.add("</pre>\n");
}

}  // namespace vmcore::report::html
