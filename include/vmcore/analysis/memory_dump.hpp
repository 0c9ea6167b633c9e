#pragma once

#include <vector>

#include "vmcore/base/finding.hpp"
#include "vmcore/memory/address_space.hpp"

namespace vmcore {

struct MemoryDump {
  Address address;
  std::vector<std::uint8_t> bytes;
};

/// Copies `length` bytes, or as many as there are before the first gap, which is a finding.
/// Throws CorruptData if there are none, and UsageError past Limits::kMemoryDumpBytes.
MemoryDump dump_memory(const AddressSpace& memory, Address address, std::uint64_t length,
                       Findings& findings);

}  // namespace vmcore
