#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/address.hpp"

namespace vmcore {

/// A line of the VM's own Native Memory Tracking.
struct TrackedCategory {
  std::string name;
  std::uint64_t reserved_bytes = 0;
  std::uint64_t committed_bytes = 0;
};

/// Where the VM has its own memory.
struct VmMemoryMap {
  std::vector<AddressRange> java_heap;
  std::vector<AddressRange> code_cache;
  std::vector<AddressRange> stacks;
  std::vector<Address> metadata;  ///< some addresses in each mapping that holds classes
  Address collector;              ///< the record from which all its tables can be reached
  AddressRange variables;         ///< of the VM's library
};

}  // namespace vmcore
