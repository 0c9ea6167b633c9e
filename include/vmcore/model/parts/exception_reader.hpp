#pragma once

#include <vector>

#include "vmcore/model/frame.hpp"

namespace vmcore {

struct PendingException {
  Address thread;  ///< the VM's record of it
  Address exception;
};

/// What the VM keeps of exceptions in its own formats. Not to be shared between threads.
class ExceptionReader {
 public:
  virtual ~ExceptionReader() = default;

  /// The frames in a Throwable's field `backtrace`, innermost first.
  virtual std::vector<Frame> decode_backtrace(Address backtrace) = 0;
  /// Those that are thrown, and have yet to reach Java code.
  virtual std::vector<PendingException> pending() const = 0;
};

}  // namespace vmcore
