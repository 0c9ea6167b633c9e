#include "report/jfr_values.hpp"

#include <fmt/compile.h>

#include <chrono>
#include <cmath>
#include <limits>

#include "vmcore/report/writers/text_writer.hpp"

namespace vmcore::report {
namespace {

constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

struct CivilTime {
  int year;
  unsigned month;
  unsigned day;
  std::int64_t hour;
  std::int64_t minute;
  std::int64_t second;
  std::int64_t nanosecond;
};

CivilTime civil_time(std::int64_t nanoseconds, std::int32_t utc_offset_seconds) {
  using namespace std::chrono;
  const std::int64_t fraction = nanoseconds % kNanosPerSecond;
  const sys_seconds time{
      seconds(nanoseconds / kNanosPerSecond - (fraction < 0 ? 1 : 0) + utc_offset_seconds)};
  const sys_days midnight = floor<days>(time);
  const year_month_day date(midnight);
  const std::int64_t second = (time - midnight).count();
  return {static_cast<int>(date.year()),
          static_cast<unsigned>(date.month()),
          static_cast<unsigned>(date.day()),
          second / 3600,
          second / 60 % 60,
          second % 60,
          fraction < 0 ? fraction + kNanosPerSecond : fraction};
}

/// `amount` counts millionths of `unit`. It is shown with three significant digits.
std::string three_digits(std::uint64_t amount, std::string_view unit) {
  std::uint64_t step = 1;
  int decimals = 6;
  for (; (amount + step / 2) / step >= 1000 && decimals > 0; step *= 10) --decimals;
  const std::uint64_t digits = (amount + step / 2) / step;
  const std::uint64_t one = 1'000'000 / step;
  if (decimals == 0) return fmt::format(FMT_COMPILE("{} {}"), digits, unit);
  // The added one keeps the fraction's leading zeros.
  const fmt::format_int fraction(one + digits % one);
  return fmt::format(FMT_COMPILE("{}.{} {}"), digits / one,
                     std::string_view(fraction.data() + 1, decimals), unit);
}

std::string positive_span(std::uint64_t nanoseconds) {
  constexpr std::uint64_t kSecond = kNanosPerSecond;
  if (nanoseconds < kSecond - 500'000) return three_digits(nanoseconds, "ms");
  if (nanoseconds < 60 * kSecond - 50'000'000) return three_digits(nanoseconds / 1000, "s");
  const std::uint64_t seconds = (nanoseconds + kSecond / 2) / kSecond;
  if (seconds < 3600) return fmt::format("{} m {} s", seconds / 60, seconds % 60);
  const std::uint64_t minutes = (seconds + 30) / 60;
  if (minutes / 60 < 24) return fmt::format("{} h {} m", minutes / 60, minutes % 60);
  const std::uint64_t hours = (minutes + 30) / 60;
  return fmt::format("{} d {} h", hours / 24, hours % 24);
}

/// `one` and `several` name small amounts, and `symbol` follows the prefix of a large one.
std::string data_amount(double amount, std::string_view one, std::string_view several,
                        std::string_view symbol) {
  constexpr std::string_view kPrefixes = "kMGTPE";
  if (std::abs(amount) < 1024) {
    return fmt::format("{} {}", static_cast<int>(amount), std::abs(amount) == 1 ? one : several);
  }
  std::size_t prefix = 0;
  for (amount /= 1024; std::abs(amount) >= 1024 && prefix + 1 < kPrefixes.size(); amount /= 1024)
    ++prefix;
  if (!(std::abs(amount) < 1024))
    return fmt::format("{:.1f} {}{}", amount, kPrefixes[prefix], symbol);
  // Formatting a whole number is several times faster.
  const auto tenths = static_cast<int>(std::round(amount * 10));
  return fmt::format(FMT_COMPILE("{}.{} {}{}"), tenths / 10, std::abs(tenths % 10),
                     kPrefixes[prefix], symbol);
}

template <class Number>
std::string with_unit(Number number, jfr::Unit unit) {
  const auto amount = static_cast<double>(number);
  switch (unit) {
    case jfr::Unit::bytes:
      return data_amount(amount, "byte", "bytes", "B");
    case jfr::Unit::bits:
      return data_amount(amount, "bit", "bits", "bit");
    case jfr::Unit::bytes_per_second:
      return data_amount(amount, "byte/s", "byte/s", "B/s");
    case jfr::Unit::bits_per_second:
      return data_amount(amount, "bps", "bps", "bps");
    case jfr::Unit::hertz:
      return show(number) + " Hz";
    case jfr::Unit::fraction:
      return fmt::format("{:.2f}%", 100 * amount);
    default:
      if constexpr (std::is_integral_v<Number>) {
        if (unit != jfr::Unit::address) return fmt::to_string(number);
        return fmt::format("0x{:08X}", static_cast<std::uint64_t>(number));
      } else {
        return show(number);
      }
  }
}

std::string_view primitive_name(char code) {
  constexpr std::string_view kCodes = "ZBCSIJFD";
  constexpr std::array<std::string_view, 8> kNames{"boolean", "byte", "char",  "short",
                                                   "int",     "long", "float", "double"};
  const std::size_t index = kCodes.find(code);
  return index < kNames.size() ? kNames.at(index) : "?";
}

/// Takes one type off the front of `descriptor`. A package is dropped if slashes separate it.
void append_type(std::string& line, std::string_view& descriptor) {
  const std::size_t dimensions = std::min(descriptor.find_first_not_of('['), descriptor.size());
  descriptor.remove_prefix(dimensions);
  if (descriptor.starts_with('L')) {
    const std::string_view name = descriptor.substr(1, descriptor.find(';') - 1);
    line += name.substr(name.rfind('/') + 1);
    descriptor.remove_prefix(std::min(name.size() + 2, descriptor.size()));
  } else if (!descriptor.empty()) {
    line += primitive_name(descriptor.front());
    descriptor.remove_prefix(1);
  }
  for (std::size_t i = 0; i < dimensions; ++i) line += "[]";
}

struct ValueWords {
  std::string& line;
  jfr::Unit unit;
  std::int32_t utc_offset_seconds;

  void operator()(std::monostate /*null*/) const { line += "N/A"; }
  void operator()(bool truth) const { line += truth ? "true" : "false"; }
  void operator()(std::int64_t number) const {
    if (unit == jfr::Unit::instant) {
      line += clock_time(number, utc_offset_seconds);
    } else if (unit == jfr::Unit::duration) {
      line += time_span(number);
    } else {
      const bool is_missing = number == std::numeric_limits<std::int64_t>::min() ||
                              number == std::numeric_limits<std::int32_t>::min();
      line += is_missing ? "N/A" : with_unit(number, unit);
    }
  }
  void operator()(std::uint64_t number) const {
    line += number == std::uint64_t{1} << 63 ? "N/A" : with_unit(number, unit);
  }
  template <std::floating_point Number>
  void operator()(Number number) const {
    const bool is_missing = std::isnan(number) || (std::isinf(number) && number < 0);
    line += is_missing ? "N/A" : with_unit(number, unit);
  }
  void operator()(const std::string& text) const {
    const std::string_view mark = unit == jfr::Unit::character ? "" : "\"";
    ((line += mark) += text) += mark;
  }
  void operator()(const std::shared_ptr<const jfr::Thread>& thread) const {
    const bool is_java = thread->java_id > 0;
    (*this)(thread->name);
    line += is_java ? " (javaThreadId = " : " (osThreadId = ";
    line += fmt::format_int(is_java ? thread->java_id : thread->os_id).c_str();
    line += thread->is_virtual ? ", virtual)" : ")";
  }
  void operator()(const std::shared_ptr<const jfr::Class>& java_class) const {
    std::string_view name = java_class->name;
    if (name.starts_with('[')) append_type(line, name);
    line += name;
    line += " (classLoader = ";
    line += java_class->loader.empty() ? "null" : java_class->loader;
    line += ')';
  }
  void operator()(const std::shared_ptr<const jfr::Method>& method) const {
    append_method(line, *method);
  }
  void operator()(const std::shared_ptr<const jfr::Stack>& /*stack*/) const { line += "[...]"; }
  void operator()(const jfr::Value::Array& /*array*/) const { line += "[...]"; }
  void operator()(const jfr::Value::Struct& /*fields*/) const { line += "{...}"; }
};

}  // namespace

std::string iso_time(std::int64_t nanoseconds) {
  const CivilTime time = civil_time(nanoseconds, 0);
  return fmt::format(FMT_COMPILE("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:09}Z"), time.year, time.month,
                     time.day, time.hour, time.minute, time.second, time.nanosecond);
}

std::string clock_time(std::int64_t nanoseconds, std::int32_t utc_offset_seconds) {
  const CivilTime time = civil_time(nanoseconds, utc_offset_seconds);
  // Every event has one of these, and fmt's padding is slow. Any such year has four digits.
  std::string text = "00:00:00.000 (0000-00-00)";
  const auto put = [&](std::size_t last, std::int64_t number) {
    for (; number != 0; number /= 10) text[last--] = static_cast<char>('0' + number % 10);
  };
  put(1, time.hour);
  put(4, time.minute);
  put(7, time.second);
  put(11, time.nanosecond / 1'000'000);
  put(17, time.year);
  put(20, time.month);
  put(23, time.day);
  return text;
}

std::string time_span(std::int64_t nanoseconds) {
  if (nanoseconds == 0) return "0 s";
  if (nanoseconds == std::numeric_limits<std::int64_t>::max()) return "Forever";
  const auto bits = static_cast<std::uint64_t>(nanoseconds);
  return nanoseconds > 0 ? positive_span(bits) : "-" + positive_span(0 - bits);
}

void append_method(std::string& line, const jfr::Method& method) {
  (((line += method.class_name) += '.') += method.name) += '(';
  std::string_view parameters = method.descriptor;
  parameters = parameters.substr(0, parameters.rfind(')'));
  parameters.remove_prefix(parameters.empty() ? 0 : 1);
  while (!parameters.empty()) {
    append_type(line, parameters);
    if (!parameters.empty()) line += ", ";
  }
  line += ')';
}

void append_value(std::string& line, const jfr::Value& value, std::int32_t utc_offset_seconds) {
  std::visit(ValueWords{line, value.unit, utc_offset_seconds}, value.content);
}

}  // namespace vmcore::report
