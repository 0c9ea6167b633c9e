#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "vmcore/memory/descriptor.hpp"

namespace vmcore::triage {

struct ChildLimits {
  unsigned at_once = 1;
  std::chrono::milliseconds time{};
  /// Of private memory. Mapped files do not count.
  std::uint64_t memory_bytes = 0;
};

struct ChildOutcome {
  std::string output;  ///< also of a child that did not get to its end
  bool timed_out = false;
  std::string death;  ///< "SIGSEGV", "exit status 3"; empty if it finished its work
  bool out_of_memory = false;
};

/// Runs `work(index, output)` in a process of its own for each index below `count`, and calls
/// `finished` here as each ends. No child outlives this process, however that ends. The caller
/// must have only one thread.
void run_children(std::size_t count, const ChildLimits& limits,
                  const std::function<void(std::size_t, const Descriptor&)>& work,
                  const std::function<void(std::size_t, const ChildOutcome&)>& finished);

}  // namespace vmcore::triage
