#pragma once

#include "vmcore/model/frame.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

/// A longer chain of causes is cut.
inline constexpr std::size_t kMostCauses = 32;

struct Throwable {
  Address address;
  const JavaClass* java_class = nullptr;
  std::optional<std::string> message;
  std::vector<Frame> frames;  ///< innermost first
};

/// Throwables whose classes, messages, frames and causes are the same.
struct ThrowableGroup {
  std::vector<Throwable> chain;  ///< the first of them, then its causes
  std::uint64_t count = 0;
  std::vector<std::string> pending_on;  ///< the threads that are throwing one
};

struct Exceptions {
  /// Pending ones first, then those with frames, each by count.
  std::vector<ThrowableGroup> groups;
  std::uint64_t total = 0;
};

/// Garbage is included, unless the heap is traced.
Exceptions find_exceptions(const Runtime& runtime, unsigned jobs, Findings& findings);

}  // namespace vmcore
