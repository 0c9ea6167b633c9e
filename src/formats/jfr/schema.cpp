#include "formats/jfr/schema.hpp"

#include <algorithm>
#include <limits>

#include "formats/jfr/limits.hpp"
#include "vmcore/base/limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

constexpr std::int64_t extreme(bool is_negative) {
  return is_negative ? std::numeric_limits<std::int64_t>::min()
                     : std::numeric_limits<std::int64_t>::max();
}

}  // namespace

std::string_view Schema::keep(std::string_view name) {
  return names.emplace_back(shorten(name, Limits::kNameBytes));
}

void Schema::set_utc_offset(std::int64_t milliseconds) {
  constexpr std::int64_t kFarthest = std::int64_t{18} * 3600;
  const std::int64_t seconds = milliseconds / 1000;
  utc_offset_seconds = std::abs(seconds) <= kFarthest ? static_cast<std::int32_t>(seconds) : 0;
}

const Type* Schema::event(std::uint64_t id) const {
  const auto found = events.find(id);
  return found != events.end() ? found->second : nullptr;
}

std::int64_t clamped_sum(std::int64_t left, std::int64_t right) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? extreme(left < 0) : sum;
}

std::int64_t clamped_difference(std::int64_t left, std::int64_t right) {
  std::int64_t difference = 0;
  return __builtin_sub_overflow(left, right, &difference) ? extreme(left < 0) : difference;
}

std::int64_t clamped_product(std::int64_t number, std::int64_t positive_factor) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(number, positive_factor, &product) ? extreme(number < 0) : product;
}

std::int64_t Clock::duration(std::int64_t ticks) const {
  if (ticks_per_second == 1'000'000'000 || ticks_per_second <= 0) return ticks;
  const double nanoseconds =
      static_cast<double>(ticks) / (static_cast<double>(ticks_per_second) / 1e9);
  return std::abs(nanoseconds) < 0x1p63 ? static_cast<std::int64_t>(nanoseconds)
                                        : extreme(ticks < 0);
}

std::int64_t Clock::instant(std::int64_t ticks) const {
  return clamped_sum(start_ns, duration(clamped_difference(ticks, start_ticks)));
}

void skip_value(const Type& type, Stream& in, unsigned depth) {
  switch (type.storage) {
    case Storage::structure:
      if (type.fields.empty()) in.fail(fmt::format("a value has the empty type {}", type.name));
      if (depth == RecordingLimits::kNesting) {
        in.fail(fmt::format("{} is nested deeper than the limit of {}", type.name, depth));
      }
      for (const Field& field : type.fields) skip_field(field, in, depth + 1);
      return;
    case Storage::boolean:
    case Storage::floating:
      return in.skip(type.width);
    case Storage::integer:
    case Storage::character:
      in.integer(type.width);
      return;
    case Storage::tagged_string:
      return in.skip_tagged_string();
    case Storage::utf:
      return in.skip(in.big_endian(2));
    case Storage::utf16:
      return in.skip(2 * in.count());
  }
}

void skip_field(const Field& field, Stream& in, unsigned depth) {
  for (std::uint64_t left = field.is_array ? in.count() : 1; left != 0; --left)
    skip_value(*field.type, in, depth);
}

}  // namespace vmcore::jfr
