#include "hotspot/jfr/stack_table.hpp"

#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

StackTable::StackTable(const Vm& vm, const std::vector<Address>& candidates, Findings& findings)
    : memory_(vm.memory()),
      fields_(vm.capability("jfr")),
      buckets_(checked_count(fields_.constant("JfrStackTraceRepository::buckets"),
                             Limits::kTableEntries, Address(), "the number of buckets")),
      hash_(offset("JfrStackTrace::hash")) {
  // The leak profiler has a table of its own, with other ids.
  std::size_t tables = 0;
  for (const Address candidate : candidates) {
    if (!is_table(candidate)) continue;
    read_table(candidate, findings);
    if (++tables == 4) return;
  }
}

bool StackTable::is_table(Address address) const {
  const Bytes slots = memory_.view(address);
  if (slots.size() < buckets_ * kWord) return false;
  std::uint64_t good = 0;
  std::uint64_t bad = 0;
  for (std::uint64_t bucket = 0; bucket < buckets_ && bad <= good + 2; ++bucket) {
    const auto entry = load<Address>(&slots[bucket * kWord]);
    if (!entry) continue;
    const std::optional<Trace> trace = trace_at(entry, bucket);
    if (!trace) ++bad;
    if (trace && trace->count != 0) ++good;
  }
  return good > 2 * bad;
}

void StackTable::read_table(Address address, Findings& findings) {
  ChainGuard guard("the table of stack traces", Limits::kClasses);
  const std::uint64_t next = offset("JfrStackTrace::next");
  const std::uint64_t id = offset("JfrStackTrace::id");
  for (std::uint64_t bucket = 0; bucket < buckets_; ++bucket) {
    findings.attempt("the recording's stack traces", [&] {
      for (Address entry = memory_.pointer(address + bucket * kWord); guard.visit(entry);
           entry = memory_.pointer(entry + next)) {
        const std::optional<Trace> trace = trace_at(entry, bucket);
        if (!trace) throw CorruptData(entry, fmt::format("the trace at {} is damaged", entry));
        traces_.emplace(memory_.read<std::uint64_t>(entry + id), *trace);
      }
    });
  }
}

std::optional<StackTable::Trace> StackTable::trace_at(Address entry, std::uint64_t bucket) const {
  constexpr std::uint32_t kMostFrames = 2048;
  const auto words = memory_.try_read<std::array<std::uint32_t, 3>>(entry + hash_);
  if (!words) return std::nullopt;
  const auto [low, high, after] = *words;
  // A thread with no Java frame has a trace too.
  if (low == 1 && high == 0 && bucket == 1) return Trace{.reached_root = true};
  for (const bool is_wide : {false, true}) {
    const std::uint64_t hash = is_wide ? std::uint64_t{high} << 32 | low : low;
    const std::uint32_t count = is_wide ? after : high;
    if (hash % buckets_ != bucket || count == 0 || count > kMostFrames) continue;
    Address frames =
        memory_.try_read<Address>(entry + offset("JfrStackTrace::frames")).value_or(Address());
    const auto first = memory_.try_read<std::array<std::uint64_t, 2>>(frames);
    const auto reached_root = memory_.try_read<std::uint8_t>(
        entry + hash_ + (is_wide ? 8 : 4) + offset("JfrStackTrace::reached_root_from_count"));
    if (!first || !reached_root) continue;
    // A GrowableArray starts with its length and capacity, where a frame has an aligned pointer.
    const auto [sizes, data] = *first;
    if (static_cast<std::uint32_t>(sizes) == count && sizes >> 32 >= count &&
        sizes >> 32 <= kMostFrames) {
      frames = Address(data);
    }
    return Trace{frames, count, *reached_root != 0};
  }
  return std::nullopt;
}

std::optional<FlightRecorder::Stack> StackTable::stack(std::uint64_t id) const {
  const auto found = traces_.find(id);
  if (found == traces_.end()) return std::nullopt;
  const std::uint64_t bytes = offset("JfrStackFrame::bytes");
  const std::uint64_t method = offset("JfrStackFrame::method_id");
  const std::uint64_t line = offset("JfrStackFrame::line");
  const std::uint64_t bci = offset("JfrStackFrame::bci");
  const std::uint64_t type = offset("JfrStackFrame::type");
  FlightRecorder::Stack stack{.truncated = !found->second.reached_root};
  for (std::uint64_t i = 0; i < found->second.count; ++i) {
    const Address frame = found->second.frames + i * bytes;
    stack.frames.push_back(
        {memory_.read<std::uint64_t>(frame + method), memory_.read<std::int32_t>(frame + line),
         memory_.read<std::int32_t>(frame + bci), memory_.read<std::uint8_t>(frame + type)});
  }
  return stack;
}

}  // namespace vmcore::hotspot
