#pragma once

#include <deque>
#include <unordered_map>

#include "formats/jfr/stream.hpp"
#include "vmcore/formats/jfr.hpp"

namespace vmcore::jfr {

enum class Storage : std::uint8_t {
  structure,
  boolean,
  integer,
  character,
  floating,
  tagged_string,
  utf,
  utf16,
};

/// The structs that are not shown field by field.
enum class Role : std::uint8_t { plain, wrapper, thread, java_class, loader, method, stack };

/// The fields that an event starts with.
enum class Timing : std::uint8_t { none, start, start_duration, end, end_start };

struct Type;

struct Field {
  std::string_view name;
  const Type* type = nullptr;  ///< what is stored; an integer if it is a key
  const Type* pool = nullptr;  ///< what it is a key to, if anything
  bool is_array = false;
  bool is_unsigned = false;
  Unit unit = Unit::none;
  /// For an instant or a duration, the nanoseconds in one; zero for ticks.
  std::int64_t nanoseconds = 0;
};

struct Type {
  std::string_view name;
  std::uint64_t id = 0;
  Storage storage = Storage::structure;
  unsigned width = 0;      ///< of a number
  unsigned key_width = 8;  ///< in its pool
  Role role = Role::plain;
  Timing timing = Timing::none;
  std::vector<Field> fields;
};

/// A chunk's metadata, in the same terms for every format. It must not be copied.
struct Schema {
  std::deque<std::string> names;
  std::deque<Type> types;
  std::unordered_map<std::uint64_t, const Type*> events;
  std::unordered_map<std::uint64_t, const Type*> pools;
  std::int32_t utc_offset_seconds = 0;

  std::string_view keep(std::string_view name);
  void set_utc_offset(std::int64_t milliseconds);
  const Type* event(std::uint64_t id) const;
};

/// Turns a chunk's ticks into time. A result that does not fit is the nearest one that does.
struct Clock {
  std::int64_t start_ns = 0;
  std::int64_t start_ticks = 0;
  std::int64_t ticks_per_second = 0;

  std::int64_t duration(std::int64_t ticks) const;
  std::int64_t instant(std::int64_t ticks) const;
};

std::int64_t clamped_sum(std::int64_t left, std::int64_t right);
std::int64_t clamped_difference(std::int64_t left, std::int64_t right);
std::int64_t clamped_product(std::int64_t number, std::int64_t positive_factor);

/// Reads a string table and an element tree, which is the end of a metadata record.
std::shared_ptr<const Schema> read_metadata(Stream in);

/// Format 0.9 has the clock in its metadata record.
struct LegacyMetadata {
  std::shared_ptr<const Schema> schema;
  Clock clock;
  std::int64_t duration_ns = 0;
};
LegacyMetadata read_legacy_metadata(Stream in);

/// Each passes over one value. Every value takes a byte at least, so the time is linear.
void skip_value(const Type& type, Stream& in, unsigned depth = 0);
void skip_field(const Field& field, Stream& in, unsigned depth = 0);

}  // namespace vmcore::jfr
