#include "report/html/page.hpp"

#include <array>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "vmcore/base/text.hpp"

namespace vmcore::report::html {
namespace {

struct Embedded {
  std::string_view text;
  std::array<std::uint8_t, 32> sha256;

  std::string policy() const {
    namespace iterators = boost::archive::iterators;
    using Base64 =
        iterators::base64_from_binary<iterators::transform_width<const std::uint8_t*, 6, 8>>;
    return fmt::format("'sha256-{}='",
                       std::string(Base64(sha256.data()), Base64(sha256.data() + sha256.size())));
  }
};

constexpr std::array<Embedded, 2> kStyleAndScript{{
#include "embedded_page.inc"
}};

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::size_t kMostCharacters = 600;
  const std::string valid = from_utf8(text.substr(0, 4 * (kMostCharacters + 1)));
  std::string safe;
  for (const char each : escape_for_terminal(shorten(valid, kMostCharacters))) {
    if (std::string_view("<>&\"'").find(each) == std::string_view::npos) {
      safe += each;
    } else {
      safe += fmt::format("&#{};", static_cast<int>(each));
    }
  }
  return safe;
}

std::string_view name_of(Tone tone) {
  constexpr std::array kNames{"plain", "good", "warning", "bad"};
  return kNames.at(static_cast<std::size_t>(tone));
}

void Page::section(std::string_view id, std::string_view title, std::size_t allowance) {
  navigation_ += fmt::format("<a href='#{}'>{}</a>", escaped(id), escaped(title));
  add("</section>\n<section id='{}'><h2>{}</h2>\n", id, title);
  full_at_ = body_.size() + allowance;
}

void Page::left_out(std::uint64_t count, std::string_view what, std::string_view command) {
  if (count == 0) return;
  add("<p class='more'>{} more {} left out; <code>{}</code> lists them.</p>\n", with_commas(count),
      what, command);
}

void Page::unavailable(std::string_view reason) {
  add("<p class='notice'>Not available: {}.</p>\n", reason);
}

void Page::tile(Tone tone, std::string_view section_id, std::string_view label,
                std::string_view value) {
  add("<a class='tile {}' href='#{}'><span>{}</span><b>{}</b></a>\n", name_of(tone), section_id,
      label, value);
}

void Page::fault_tile(std::string_view section_id, std::string_view label, std::uint64_t count,
                      bool is_sure) {
  if (count != 0) return tile(Tone::bad, section_id, label, with_commas(count));
  tile(is_sure ? Tone::good : Tone::warning, section_id, label, is_sure ? "None" : "None found");
}

void Page::lines(const std::function<void(TextWriter&)>& write) {
  Output output;
  TextWriter text(output);
  write(text);
  std::string_view rest = output.text();
  while (!rest.empty() && !is_full()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    add("{}\n", line.substr(line.starts_with('\t') ? 1 : 0));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  if (!rest.empty()) add("...\n");
}

void Page::warnings(std::span<const Finding> findings) {
  constexpr std::uint64_t kMostWarnings = 200;
  if (findings.empty()) return;
  section("warnings", "Warnings");
  add("<p class='lead'>What was damaged or missing on the way to this report.</p><table>");
  const std::uint64_t left = list(findings, kMostWarnings, [&](const Finding& each) {
    const Tone tone = each.severity == Severity::corrupt ? Tone::bad
                      : each.severity == Severity::note  ? Tone::plain
                                                         : Tone::warning;
    add("<tr><td><span class='tag {}'>{}</span><td class='wide'>{}\n", name_of(tone),
        name_of(each.severity), each.message);
  });
  add("</table>");
  left_out(left, "warnings", "--json");
}

std::string Page::finish(std::string_view title) const {
  const auto& [style, script] = kStyleAndScript;
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src {}; "
      "script-src {}; base-uri 'none'; form-action 'none'\">\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<title>{}</title>\n<style>{}</style></head>\n"
      "<body><nav><a class='brand' href='#verdict'>vmcore-analyze</a>{}</nav>\n"
      "<main><section id='verdict'>{}</section></main>\n<script>{}</script></body></html>\n",
      style.policy(), script.policy(), escaped(title), style.text, navigation_, body_, script.text);
}

}  // namespace vmcore::report::html
