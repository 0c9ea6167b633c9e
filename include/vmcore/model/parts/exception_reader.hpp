#pragma once

#include <vector>

#include "vmcore/model/frame.hpp"

namespace vmcore {

class Object;

struct PendingException {
  Address thread;  ///< the VM's record of it
  Address exception;
};

/// What the VM keeps of exceptions in its own formats. Not to be shared between threads.
class ExceptionReader {
 public:
  virtual ~ExceptionReader() = default;

  /// The frames that the VM recorded in a Throwable, innermost first.
  virtual std::vector<Frame> decode_backtrace(const Object& throwable) = 0;
  /// Those that are thrown, and have yet to reach Java code.
  virtual std::vector<PendingException> pending() const = 0;
};

}  // namespace vmcore
