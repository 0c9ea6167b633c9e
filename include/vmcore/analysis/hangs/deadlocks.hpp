#pragma once

#include <span>

#include "vmcore/model/runtime.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {

/// Threads of which each waits for the next one, and the last for the first.
struct Deadlock {
  std::vector<std::size_t> threads;  ///< indices into the list that was searched
  std::vector<std::string> names;
};

/// Sets `awaited` for the threads that wait for a lock whose owner the VM records, and names that
/// owner in `waiting_for`.
void link_owned_locks(std::span<JavaThread> threads);

/// The same, and then for all other waits: read locks, futures, joins and native mutexes.
void link_waits(const Runtime& runtime, std::span<JavaThread> threads, unsigned jobs,
                Findings& findings);

/// The cycles among linked threads, by their first thread. No thread is in two.
std::vector<Deadlock> find_deadlocks(std::span<const JavaThread> threads);

}  // namespace vmcore
