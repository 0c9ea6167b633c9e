#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// What one of the VM's own threads has at hand, which shows where it is working.
struct GcThread {
  bool is_vm_thread = false;
  std::vector<Address> registers;
  std::vector<Address> stack;  ///< the words of its live frames, innermost first
  const OsThread* os_thread = nullptr;

  /// Both, in address order and each once.
  std::vector<Address> words() const;
};

/// The VM thread, the collector's workers and its concurrent threads.
std::vector<GcThread> read_gc_threads(const Vm& vm);

/// The addresses in `heap` that any of them has at hand, in order.
std::vector<Address> addresses_in_use(std::span<const GcThread> threads, AddressRange heap);

}  // namespace vmcore::hotspot
