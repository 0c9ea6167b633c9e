#include <chrono>

#include "model/display/shown.hpp"

// ISO 8601, as java.time writes it.
namespace vmcore::display {
namespace {

constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
constexpr std::int64_t kNanosPerMilli = 1'000'000;

/// Rounds down, so that the remainder is never negative.
std::pair<std::int64_t, std::int64_t> floor_divide(std::int64_t number, std::int64_t divisor) {
  const std::int64_t rest = number % divisor;
  return {number / divisor - (rest < 0 ? 1 : 0), rest < 0 ? rest + divisor : rest};
}

std::string date_text(std::int64_t year, std::int64_t month, std::int64_t day) {
  const char* sign = year > 9999 ? "+" : "";
  return fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : sign,
                     year < 0 ? 0 - static_cast<std::uint64_t>(year) : year, month, day);
}

std::string fraction_text(std::int64_t nanos) {
  std::string digits = fmt::format(".{:09}", nanos);
  while (digits.ends_with("000")) digits.resize(digits.size() - 3);
  return nanos != 0 ? digits : "";
}

std::string instant_text(std::int64_t seconds, std::int64_t nanos) {
  // The calendar repeats after 400 years, and the library's years end at 32,767.
  constexpr std::int64_t kDaysOfCycle = 146'097;
  const auto [days, second] = floor_divide(seconds, 86'400);
  const auto [cycles, day] = floor_divide(days, kDaysOfCycle);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  return fmt::format(
      "{}T{:02}:{:02}:{:02}{}Z",
      date_text(int{date.year()} + 400 * cycles, unsigned{date.month()}, unsigned{date.day()}),
      second / 3600, second / 60 % 60, second % 60, fraction_text(nanos));
}

std::string epoch_millis_text(std::int64_t millis, std::int64_t more_nanos) {
  const auto [seconds, milli] = floor_divide(millis, 1000);
  return instant_text(seconds, milli * kNanosPerMilli + more_nanos);
}

/// After a setter such as setYear, the time is in the calendar's fields, in an unknown zone.
std::string show_date(const Shown& date) {
  if (!date.is_null("cdate") && date.part("cdate").number("normalized") == 0) throw NoValue();
  return epoch_millis_text(date.number("fastTime"), date.object().has_field("nanos")
                                                        ? static_cast<int>(date.number("nanos"))
                                                        : 0);
}

std::string show_calendar(const Shown& calendar) {
  if (calendar.number("isTimeSet") == 0) throw NoValue();
  return epoch_millis_text(calendar.number("time"), 0);
}

std::string show_local_time(const Shown& time) {
  const std::int64_t second = time.number("second");
  const std::int64_t nano = time.number("nano");
  return fmt::format(
      "{:02}:{:02}{}", time.number("hour"), time.number("minute"),
      second != 0 || nano != 0 ? fmt::format(":{:02}{}", second, fraction_text(nano)) : "");
}

std::string show_zoned(const Shown& zoned) {
  const std::string offset = zoned.text("offset");
  const std::string zone = zoned.text("zone");
  return zoned.text("dateTime") + offset + (zone != offset ? '[' + zone + ']' : "");
}

std::string unit_text(std::int64_t count, char unit) {
  return count != 0 ? fmt::format("{}{}", count, unit) : "";
}

std::string show_duration(const Shown& duration) {
  std::int64_t seconds = duration.number("seconds");
  std::int64_t nanos = static_cast<int>(duration.number("nanos"));
  const bool is_negative = seconds < 0;
  if (is_negative && nanos > 0) {
    ++seconds;
    nanos = kNanosPerSecond - nanos;
  }
  const std::string text = unit_text(seconds / 3600, 'H') + unit_text(seconds / 60 % 60, 'M');
  if (!text.empty() && seconds % 60 == 0 && nanos == 0) return "PT" + text;
  const std::string fraction = fraction_text(nanos);
  return fmt::format("PT{}{}{}{}S", text, is_negative ? "-" : "", std::abs(seconds % 60),
                     fraction.substr(0, fraction.find_last_not_of('0') + 1));
}

std::string show_period(const Shown& period) {
  const std::string text = unit_text(period.number("years"), 'Y') +
                           unit_text(period.number("months"), 'M') +
                           unit_text(period.number("days"), 'D');
  return text.empty() ? "P0D" : 'P' + text;
}

constexpr auto kTimeFormats = std::to_array<Format>({
    {"java.util.Date", show_date},
    {"java.sql.Timestamp", show_date},
    {"java.util.Calendar", show_calendar},
    {"java.time.Instant",
     [](const Shown& it) { return instant_text(it.number("seconds"), it.number("nanos")); }},
    {"java.time.LocalDate",
     [](const Shown& it) {
       return date_text(it.number("year"), it.number("month"), it.number("day"));
     }},
    {"java.time.LocalTime", show_local_time},
    {"java.time.LocalDateTime",
     [](const Shown& it) { return it.text("date") + 'T' + it.text("time"); }},
    {"java.time.OffsetTime", [](const Shown& it) { return it.text("time") + it.text("offset"); }},
    {"java.time.OffsetDateTime",
     [](const Shown& it) { return it.text("dateTime") + it.text("offset"); }},
    {"java.time.ZonedDateTime", show_zoned},
    {"java.time.ZoneOffset", [](const Shown& it) { return it.text("id"); }},
    {"java.time.ZoneRegion", [](const Shown& it) { return it.text("id"); }},
    {"java.time.Duration", show_duration},
    {"java.time.Period", show_period},
});

}  // namespace

std::span<const Format> time_formats() {
  return kTimeFormats;
}

}  // namespace vmcore::display
