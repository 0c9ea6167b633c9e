// The VM exports nothing of its EventLogs. Each is known by its records, whose FormatBuffers point
// to their own text.

#include <algorithm>
#include <map>

#include "hotspot/vitals/vitals.hpp"
#include "hotspot/vm/variables.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint64_t kBufferPointerOffset = 2 * kWord;
constexpr std::uint64_t kTextOffset = 3 * kWord;
constexpr std::uint64_t kLongestRecord = 2048;

/// The end of an EventLogBase, after its mutex, its name and perhaps a short name.
struct EventRing {
  std::int32_t length = 0;
  std::int32_t next_index = 0;
  std::int32_t count = 0;
  Address records;
};

struct LogHeader {
  Address next;
  Address name;
  EventRing ring;
};

bool is_event_record(const AddressSpace& memory, Address record) {
  return memory.try_read<Address>(record + kBufferPointerOffset) == record + kTextOffset;
}

std::optional<LogHeader> read_log_header(const Vm& vm, Address log) {
  constexpr std::uint64_t kLongestMutex = 24 * kWord;
  constexpr std::int32_t kMostEvents = 1 << 20;
  const AddressSpace& memory = vm.memory();
  const auto is_in_libjvm = [&](Address slot) {
    return vm.libjvm().range.contains(memory.try_read<Address>(slot).value_or(Address()));
  };
  if (vm.libjvm().range.contains(log) || !is_in_libjvm(log)) return std::nullopt;
  for (Address at = log + 3 * kWord; at < log + kLongestMutex; at += kWord) {
    const std::optional<EventRing> ring = memory.try_read<EventRing>(at);
    if (!ring || !is_in_libjvm(at - kWord) || ring->length <= 0 || ring->length > kMostEvents ||
        ring->count < 0 || ring->count > ring->length || ring->next_index < 0 ||
        ring->next_index >= ring->length || !is_event_record(memory, ring->records))
      continue;
    const bool has_short_name = is_in_libjvm(at - 2 * kWord);
    return LogHeader{memory.pointer(log + kWord),
                     memory.pointer(at - (has_short_name ? 2 : 1) * kWord), *ring};
  }
  return std::nullopt;
}

std::vector<VmEvent> read_events(const AddressSpace& memory, const EventRing& ring) {
  std::uint64_t stride = kTextOffset;
  while (stride < kLongestRecord && !is_event_record(memory, ring.records + stride))
    stride += kWord;
  std::vector<VmEvent> events;
  const std::int32_t oldest = ring.count == ring.length ? ring.next_index : 0;
  for (std::int32_t i = 0; i < ring.count; ++i) {
    const Address record = ring.records + stride * ((oldest + i) % ring.length);
    if (!is_event_record(memory, record))
      throw CorruptData(record, fmt::format("the event at {} has been overwritten", record));
    std::string text = memory.c_string(record + kTextOffset, stride - kTextOffset);
    text.erase(text.find_last_not_of("\n ") + 1);
    events.push_back(
        {memory.read<double>(record), memory.pointer(record + kWord), std::move(text)});
  }
  return events;
}

/// A new thread often gets the address of one that has ended.
void note_ended_threads(std::vector<EventLog>& logs) {
  constexpr std::string_view kExited = "Thread exited: ";
  std::map<Address, double> ends;
  for (const EventLog& log : logs) {
    for (const VmEvent& event : log.events) {
      if (!event.text.starts_with(kExited)) continue;
      if (const auto thread = parse_address(event.text.substr(kExited.size())))
        ends[*thread] = event.seconds;
    }
  }
  for (EventLog& log : logs) {
    for (VmEvent& event : log.events) {
      const auto end = ends.find(event.thread);
      event.has_thread_ended = end != ends.end() && event.seconds <= end->second;
    }
  }
}

}  // namespace

std::vector<EventLog> VmVitals::event_logs(Findings& findings) const {
  constexpr std::size_t kMostLogs = 64;
  std::map<Address, LogHeader> headers;
  for (const Variable& variable : read_variables(vm_)) {
    // The collector's logs have no variable of their own.
    for (Address at = variable.word; headers.size() < kMostLogs && !headers.contains(at);) {
      const std::optional<LogHeader> header = read_log_header(vm_, at);
      if (!header) break;
      headers[std::exchange(at, header->next)] = *header;
    }
  }
  std::vector<EventLog> logs;
  // They are one list, whose head no other links to.
  const auto is_head = [&](const auto& each) {
    return std::ranges::none_of(headers,
                                [&](const auto& other) { return other.second.next == each.first; });
  };
  const auto head = std::ranges::find_if(headers, is_head);
  for (Address at = head != headers.end() ? head->first : Address(); at;) {
    const std::optional<LogHeader> header = read_log_header(vm_, at);
    if (!header || logs.size() == kMostLogs) {
      findings.add({FindingKind::corrupt_data, Severity::inconclusive, at,
                    fmt::format("the list of event logs leads to {}, where none is", at)});
      break;
    }
    EventLog& log = logs.emplace_back();
    findings.attempt("an event log", [&] {
      log.name = vm_.memory().c_string(header->name, Limits::kNameBytes);
      log.events = read_events(vm_.memory(), header->ring);
    });
    at = header->next;
  }
  note_ended_threads(logs);
  return logs;
}

}  // namespace vmcore::hotspot
