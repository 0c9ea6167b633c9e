#pragma once

#include "vmcore/model/object.hpp"

namespace vmcore {

inline constexpr std::string_view kCompletableFuture = "java.util.concurrent.CompletableFuture";
inline constexpr std::string_view kFutureTask = "java.util.concurrent.FutureTask";

/// What the threads are parked on that wait for a CompletableFuture, or for a stage after it.
std::vector<Address> signallers_of(const Object& future);

/// A task in a pool's queue.
struct QueuedTask {
  /// Of what was submitted, behind the wrappers that submit() and its like add.
  const JavaClass* java_class = nullptr;
  std::vector<Address> blockers;  ///< what the threads that wait for its result are parked on
};

QueuedTask read_queued_task(Object task);

}  // namespace vmcore
