#include "formats/jfr/decoder.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "formats/jfr/limits.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

std::size_t timing_fields(Timing timing) {
  if (timing == Timing::none) return 0;
  return timing == Timing::start || timing == Timing::end ? 1 : 2;
}

/// Moves the value to `target` if it has that name, and is a T or null.
template <class T>
bool take_as(Value& value, std::string_view name, std::shared_ptr<const T>& target) {
  if (value.name != name) return false;
  auto* held = std::get_if<std::shared_ptr<const T>>(&value.content);
  if (held != nullptr) target = std::move(*held);
  return held != nullptr || std::holds_alternative<std::monostate>(value.content);
}

}  // namespace

Span read_span(const Type& type, Stream& in) {
  if (type.timing == Timing::none) return {};
  const std::int64_t first = in.signed_integer(8);
  if (type.timing == Timing::start_duration)
    return {first, clamped_sum(first, in.signed_integer(8))};
  return {type.timing == Timing::end_start ? in.signed_integer(8) : first, first};
}

Decoder::Decoder(const Chunk& chunk, const Constants& constants)
    : chunk_(chunk),
      constants_(constants),
      chunk_budget_(RecordingLimits::kChunkBytes +
                    RecordingLimits::kChunkExpansion * chunk.bytes.size()) {}

Event Decoder::decode(const Type& type, Stream in) {
  const Span span = read_span(type, in);
  open_.clear();
  depth_ = 0;
  ticks_ = span.end;
  event_budget_ = RecordingLimits::kEventBytes;

  const Clock& clock = chunk_.header.clock;
  Event event{std::string(type.name), clock.instant(span.start)};
  event.duration_ns = clamped_difference(clock.instant(span.end), event.start_ns);
  event.utc_offset_seconds = chunk_.schema->utc_offset_seconds;
  event.fields.reserve(std::min(type.fields.size(), in.remaining()));
  for (const Field& each : std::span(type.fields).subspan(timing_fields(type.timing))) {
    Value value = field(each, in);
    if (!take_as(value, "eventThread", event.thread) && !take_as(value, "stackTrace", event.stack))
      event.fields.push_back(std::move(value));
  }
  return event;
}

Value Decoder::field(const Field& field, Stream& in) {
  spend(sizeof(Value) + field.name.size(), in);
  if (!field.is_array) return {std::string(field.name), element(field, in), field.unit};
  Value::Array array;
  for (std::uint64_t left = in.count(); left != 0; --left) {
    spend(sizeof(Value), in);
    array.elements.push_back({"", element(field, in), field.unit});
  }
  return {std::string(field.name), std::move(array)};
}

Value::Content Decoder::element(const Field& field, Stream& in) {
  if (field.pool == nullptr) return stored(*field.type, field, in);
  return constant(*field.pool, field, in.integer(field.type->width), in);
}

Value::Content Decoder::stored(const Type& type, const Field& use, Stream& in) {
  switch (type.storage) {
    case Storage::structure:
      return structure(type, in);
    case Storage::boolean:
      return in.read<std::uint8_t>() != 0;
    case Storage::integer:
      return number(type, use, in);
    case Storage::floating:
      if (type.width == 8) return std::bit_cast<double>(in.big_endian(8));
      return std::bit_cast<float>(static_cast<std::uint32_t>(in.big_endian(4)));
    default:
      return text(type, use, in);
  }
}

Value::Content Decoder::number(const Type& type, const Field& use, Stream& in) const {
  using Range = std::numeric_limits<std::int64_t>;
  if (use.unit != Unit::instant && use.unit != Unit::duration) {
    const std::int64_t value = in.signed_integer(type.width);
    if (!use.is_unsigned || value >= 0) return value;
    const unsigned unused = 64 - 8 * type.width;
    return static_cast<std::uint64_t>(value) << unused >> unused;
  }
  const std::int64_t value = in.signed_integer(type.width);
  if (value == Range::min()) return {};     // not available
  if (value == Range::max()) return value;  // forever
  if (use.nanoseconds != 0) return clamped_product(value, use.nanoseconds);
  const Clock& clock = chunk_.header.clock;
  return use.unit == Unit::instant ? clock.instant(value) : clock.duration(value);
}

Value::Content Decoder::text(const Type& type, const Field& use, Stream& in) {
  StoredString string;
  if (type.storage == Storage::character) {
    const std::uint64_t unit = in.integer(2);
    string.text = from_utf16le(
        std::array{static_cast<std::uint8_t>(unit), static_cast<std::uint8_t>(unit >> 8)});
  } else if (type.storage == Storage::tagged_string) {
    string = in.tagged_string();
  } else {
    string.text = type.storage == Storage::utf ? in.utf() : in.utf16();
  }
  if (string.key) return constant(type, use, *string.key, in);
  if (!string.text) return {};
  spend(string.text->size(), in);
  return std::move(*string.text);
}

Value::Content Decoder::structure(const Type& type, Stream& in) {
  if (type.fields.empty()) skip_value(type, in);  // which refuses it
  if (++depth_ > RecordingLimits::kReferenceDepth) {
    in.fail(fmt::format("values are nested deeper than the limit of {}",
                        RecordingLimits::kReferenceDepth));
  }
  Value::Struct result;
  for (const Field& each : type.fields) {
    if (is_interpreted(type.role, each.name)) {
      result.fields.push_back(field(each, in));
    } else {
      skip_field(each, in);
    }
  }
  --depth_;
  if (type.role == Role::wrapper && result.fields.size() == 1)
    return std::move(result.fields[0].content);
  return result;
}

Value::Content Decoder::constant(const Type& pool, const Field& use, std::uint64_t key,
                                 const Stream& in) {
  const Constants::Entry* entry = constants_.find(pool, key, ticks_);
  if (entry == nullptr) return {};
  if (const auto known = shared_.find(entry); known != shared_.end()) {
    if (const auto* name = std::get_if<std::string>(&known->second)) spend(name->size(), in);
    return known->second;
  }
  // A constant that leads back to itself is null there.
  if (std::ranges::find(open_, entry) != open_.end()) return {};
  if (open_.size() == RecordingLimits::kReferenceDepth) {
    in.fail(fmt::format("constants are nested deeper than the limit of {}", open_.size()));
  }
  spend(entry->size, in);
  open_.push_back(entry);
  Stream value = constants_.value_of(*entry);
  Value::Content content = stored(pool, use, value);
  open_.pop_back();
  if (pool.role == Role::plain || pool.role == Role::wrapper) return content;
  return shared_[entry] = interpret(pool, key, std::get<Value::Struct>(content));
}

void Decoder::spend(std::uint64_t bytes, const Stream& in) {
  chunk_budget_ -= std::min(bytes, chunk_budget_);
  if (is_exhausted()) {
    in.fail("the rest of the chunk is left out, as its constants expand past the limit");
  }
  if (bytes > event_budget_) {
    in.fail(fmt::format("its constants expand past the limit of {}",
                        human_bytes(RecordingLimits::kEventBytes)));
  }
  event_budget_ -= bytes;
}

}  // namespace vmcore::jfr
