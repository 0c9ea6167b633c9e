#include "formats/jfr/recovery/salvage.hpp"

#include <algorithm>
#include <tuple>

#include "formats/jfr/decoder.hpp"
#include "formats/jfr/recovery/keys.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

struct BufferedEvent {
  Salvage::RawEvent event;
  std::size_t buffer;
};

/// Whether `read` gets through without damage.
template <class Read>
bool succeeds(const Read& read) {
  try {
    read();
    return true;
  } catch (const CorruptData&) {
    return false;
  }
}

/// A virtual thread's checkpoint is only its key and value: the VM adds the pool when it flushes.
bool add_virtual_thread(const Pools& pools, Salvage& into) {
  const Type* thread = find_type(*into.schema, "java.lang.Thread");
  if (thread == nullptr || succeeds([&] { Keys(*into.schema).add_pools(pools); })) return false;
  return succeeds([&] {
    Stream in = compressed_stream(pools.bytes);
    const std::uint64_t key = in.integer(8);
    const Bytes value = pools.bytes.subspan(in.position());
    skip_value(*thread, in);
    if (!in.at_end()) in.fail("a checkpoint is longer than its thread");
    into.virtual_threads.emplace(key, value);
  });
}

/// Each starts with its size, time, duration, kind and number of pools, all of fixed width.
/// Returns whether they fill the buffer.
bool add_checkpoints(const FlightRecorder::Buffer& buffer, Salvage& into) {
  Stream in(Cursor(buffer.bytes), Encoding::fixed);
  return succeeds([&] {
    while (!in.at_end()) {
      Stream entry(in.split(in.big_endian(8) - 8), Encoding::fixed);
      entry.skip(8 + 8 + 4);
      const std::uint64_t count = entry.big_endian(4);
      const Pools pools{count, entry.take(entry.remaining())};
      if (!add_virtual_thread(pools, into)) into.checkpoints.push_back(pools);
    }
  });
}

/// Other memory can pass for such a buffer, and would give real keys a wrong text. So it counts
/// only if it holds nothing but strings, of which the VM pools no empty one.
void add_strings(const FlightRecorder::Buffer& buffer, Salvage& into) {
  Stream in = compressed_stream(buffer.bytes);
  decltype(into.strings) found;
  const bool is_whole = succeeds([&] {
    while (!in.at_end()) {
      const std::uint64_t key = in.integer(8);
      const std::size_t start = in.position();
      if (in.tagged_string().text.value_or("").empty())
        in.fail("the entry is not a string of JFR's string pool");
      found.emplace(key, buffer.bytes.subspan(start, in.position() - start));
    }
  });
  if (is_whole) into.strings.merge(found);
}

/// When the event ended; nothing unless its fields fill its record exactly.
std::optional<std::int64_t> checked_end(const Type& type, Stream body) {
  Stream fields = body;
  if (type.timing == Timing::none || !succeeds([&] { skip_value(type, fields); }) ||
      !fields.at_end()) {
    return std::nullopt;
  }
  return read_span(type, body).end;
}

/// Ticks count from the VM's start, and a recorder takes longer than this to get going. The small
/// numbers in a queue of classes, which can have the shape of an event, stay below it.
bool is_true_time(std::int64_t ticks) {
  constexpr std::int64_t kEarliest = 1 << 21;
  return ticks >= kEarliest;
}

/// `bytes` without its last event; nothing if it does not end with one.
std::optional<Bytes> before_last_event(Bytes bytes, const Schema& schema) {
  constexpr std::size_t kShortest = 9;  // which also holds any size
  constexpr std::size_t kLongest = 1U << 16;
  for (std::size_t size = kShortest; size <= std::min(bytes.size(), kLongest); ++size) {
    if (compressed_stream(bytes.last(size)).integer(4) != size) continue;
    std::optional<std::int64_t> end;
    succeeds([&] {
      const Record record = compressed_stream(bytes.last(size)).record();
      if (const Type* type = schema.event(record.type)) end = checked_end(*type, record.body);
    });
    if (end && is_true_time(*end)) return bytes.first(bytes.size() - size);
  }
  return std::nullopt;
}

/// For a buffer that cannot be read from its start. One event at some offset could be chance.
bool ends_with_events(const FlightRecorder::Buffer& buffer, const Schema& schema) {
  const std::optional<Bytes> rest = before_last_event(buffer.bytes, schema);
  return rest && before_last_event(*rest, schema);
}

void report_dropped_buffer(const FlightRecorder::Buffer& buffer, Findings& findings) {
  findings.add({FindingKind::doubtful_events, Severity::inconclusive, buffer.address,
                fmt::format("the buffer of events at {} is damaged near its start, and its {} are "
                            "left out",
                            buffer.address, counted(buffer.bytes.size(), "byte"))});
}

void add_events(const FlightRecorder::Buffer& buffer, std::size_t index, const Schema& schema,
                std::vector<BufferedEvent>& events, Findings& findings) {
  const std::size_t first = events.size();
  std::uint64_t valid = 0;
  bool has_true_time = false;
  std::uint64_t kept_bytes = 0;
  Stream in = compressed_stream(buffer.bytes);
  const bool is_whole = succeeds([&] {
    while (!in.at_end()) {
      Record record = in.record();
      if (record.type <= kCheckpointRecord) in.fail("this is no event");
      // Every event starts with its time, so one of an unknown type can be put in its place.
      const Type* type = schema.event(record.type);
      const std::optional<std::int64_t> end =
          type != nullptr ? checked_end(*type, record.body) : record.body.signed_integer(8);
      if (!end) continue;
      events.push_back({{buffer.bytes.subspan(record.offset, record.size), *end}, index});
      kept_bytes += record.size;
      valid += type != nullptr ? 1 : 0;
      has_true_time |= type != nullptr && is_true_time(*end);
    }
  });
  // Queues of classes have the same header, and may look like an event by chance.
  constexpr std::uint64_t kConvincing = 3;
  if (valid < (is_whole ? 1 : kConvincing)) {
    events.resize(first);
    if (has_true_time || ends_with_events(buffer, schema)) report_dropped_buffer(buffer, findings);
  } else if (kept_bytes != buffer.bytes.size()) {
    findings.add({FindingKind::damaged_recording, Severity::corrupt, buffer.address,
                  fmt::format("{} of the events at {} are damaged, and left out",
                              counted(buffer.bytes.size() - kept_bytes, "byte"), buffer.address)});
  }
}

/// A thread that ended while it moved events to another buffer has left them in both.
std::vector<Salvage::RawEvent> each_once(std::vector<BufferedEvent> found) {
  std::ranges::sort(found, {}, [](const BufferedEvent& each) {
    return std::tuple(each.event.end_ticks, as_text(each.event.bytes), each.buffer);
  });
  std::vector<Salvage::RawEvent> events;
  events.reserve(found.size());
  const BufferedEvent* kept = nullptr;
  for (const BufferedEvent& each : found) {
    if (kept != nullptr && kept->buffer != each.buffer &&
        as_text(kept->event.bytes) == as_text(each.event.bytes)) {
      continue;
    }
    events.push_back(each.event);
    kept = &each;
  }
  return events;
}

}  // namespace

Salvage salvage(const FlightRecorder& recorder, Findings& findings) {
  Salvage result{current_metadata(recorder, findings)};
  result.schema = read_metadata(compressed_stream(result.metadata));
  std::vector<BufferedEvent> events;
  std::size_t index = 0;
  for (const FlightRecorder::Buffer& buffer : recorder.buffers()) {
    if (buffer.holds_strings) {
      add_strings(buffer, result);
    } else if (as_text(buffer.bytes).starts_with('\0')) {  // which no event's size does
      if (!add_checkpoints(buffer, result) && ends_with_events(buffer, *result.schema))
        report_dropped_buffer(buffer, findings);
    } else {
      add_events(buffer, index++, *result.schema, events, findings);
    }
  }
  result.events = each_once(std::move(events));
  return result;
}

}  // namespace vmcore::jfr
