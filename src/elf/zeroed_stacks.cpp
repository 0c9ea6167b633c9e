#include "elf/zeroed_stacks.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <map>

#include "vmcore/base/text.hpp"

namespace vmcore::elf {
namespace {

/// The kernel writes no sections, but for one that holds a large count of segments.
bool is_written_by_gdb(Bytes core) {
  return load<llvm::ELF::Elf64_Ehdr>(core.data()).e_shnum > 1;
}

/// The end of the segment, from the first of gdb's reads after which there are only zeros.
AddressRange unread_tail(const Segment& segment) {
  constexpr std::uint64_t kGdbReadBytes = 1U << 20;
  const std::string_view bytes = as_text({segment.data, segment.range.size()});
  const std::uint64_t read = bytes.find_last_not_of('\0') + 1;
  return {segment.range.begin + align_up(read, kGdbReadBytes), segment.range.end};
}

}  // namespace

void disown_zeroed_stacks(Process& process, Findings& findings) {
  if (!is_written_by_gdb(process.core->bytes())) return;
  struct Tail {
    AddressRange range;
    bool holds_stack = false;
  };
  std::map<const Segment*, Tail> tails;
  const auto is_zeroed = [&](Address address) {
    const Segment* segment = process.memory.segment_at(address);
    if (segment == nullptr || segment->data == nullptr) return false;
    const auto [tail, is_new] = tails.try_emplace(segment);
    if (is_new) tail->second.range = unread_tail(*segment);
    if (!tail->second.range.contains(address)) return false;
    return tail->second.holds_stack = true;
  };
  // A live thread has return addresses above its stack pointer, and its own address at its thread
  // pointer, which is at the top of its stack.
  std::uint64_t threads = 0;
  for (const OsThread& thread : process.threads) {
    const bool lost_top = is_zeroed(thread.thread_pointer);
    if (is_zeroed(thread.registers.sp) || lost_top) ++threads;
  }
  if (threads == 0) return;

  std::vector<Segment> segments = process.memory.segments();
  std::vector<AddressRange> lost;
  for (const auto& [segment, tail] : tails) {
    if (!tail.holds_stack) continue;
    segments.at(segment - process.memory.segments().data()).range.end = tail.range.begin;
    segments.push_back({tail.range, Presence::not_dumped, nullptr, segment->writable});
    lost.push_back(tail.range);
  }
  process.memory = AddressSpace(std::move(segments));
  findings.add_cause(
      {FindingKind::stacks_not_dumped, Severity::inconclusive, Address(),
       fmt::format("the stacks of {} were not dumped: gdb before 18.1 writes zeros for a stack "
                   "with a guard page of glibc 2.42 or later; take a kernel core instead, with "
                   "`kill -ABRT PID`, which ends the process",
                   counted(threads, "thread"))},
      lost);
}

}  // namespace vmcore::elf
