#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <string_view>

#include "vmcore/base/error.hpp"

namespace vmcore {

/// A part that is built on first use, once, from any thread. A failure is remembered and
/// thrown again at each use, so a missing capability costs only those who need it. A lack of memory
/// is not: it may be over by the next use.
template <class T>
class Lazy {
 public:
  /// `build` returns a unique_ptr to a T.
  template <class Build>
  const T& get(Build&& build) const {
    std::call_once(once_, [&] {
      try {
        value_ = build();
      } catch (const Error& error) {
        if (error.kind() == FindingKind::out_of_memory) throw;
        failure_ = std::current_exception();
      }
    });
    if (failure_) std::rethrow_exception(failure_);
    return *value_;
  }

  /// Builds the T from constructor arguments.
  template <class... Arguments>
  const T& make(Arguments&&... arguments) const {
    return get([&] { return std::make_unique<T>(std::forward<Arguments>(arguments)...); });
  }

 private:
  mutable std::once_flag once_;
  mutable std::unique_ptr<const T> value_;
  mutable std::exception_ptr failure_;
};

}  // namespace vmcore
