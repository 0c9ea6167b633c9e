#pragma once

#include <span>

#include "vmcore/model/thread.hpp"

namespace vmcore {

/// Threads of which each waits for a lock that the next one holds, and the last for the first's.
struct Deadlock {
  std::vector<std::size_t> threads;  ///< indices into the list that was searched
  std::vector<std::string> names;
};

/// The cycles through monitors, java.util.concurrent locks or both, by their first thread.
std::vector<Deadlock> find_deadlocks(std::span<const JavaThread> threads);

/// Completes each thread's `waiting_for` with its owner's name, and with an owner that only the
/// frames of `threads` tell of.
void name_lock_owners(std::span<JavaThread> threads);

}  // namespace vmcore
