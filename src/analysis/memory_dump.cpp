#include "vmcore/analysis/memory_dump.hpp"

#include "vmcore/base/text.hpp"

namespace vmcore {

MemoryDump dump_memory(const AddressSpace& memory, Address address, std::uint64_t length,
                       Findings& findings) {
  if (length > Limits::kMemoryDumpBytes) {
    throw UsageError(FindingKind::over_limit,
                     fmt::format("at most {} can be shown at once; ask for less",
                                 human_bytes(Limits::kMemoryDumpBytes)));
  }
  if (memory.view(address).empty()) memory.fault(address, 1);
  length = std::min(length, ~address.value());
  if (const std::vector<Segment> gaps = memory.gaps({address, address + length}); !gaps.empty()) {
    const Address first_missing = gaps.front().range.begin;
    length = first_missing - address;
    findings.add({FindingKind::missing_memory, Severity::inconclusive, first_missing,
                  fmt::format("the dump stops at {}, which is {}", first_missing,
                              describe(gaps.front().presence))});
  }
  MemoryDump dump{address, std::vector<std::uint8_t>(length)};
  memory.try_copy(address, dump.bytes);
  return dump;
}

}  // namespace vmcore
