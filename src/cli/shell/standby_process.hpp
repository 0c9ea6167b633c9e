#pragma once

#include <functional>

#include "vmcore/memory/descriptor.hpp"

namespace vmcore::cli {

/// Lets work be killed, or replace its process, and the program go on as it was before the work.
///
/// No analysis can be cancelled half-way, and a process for each command would lose the graph that
/// the command built. So the process that works keeps a sleeping copy of itself, which takes over
/// if it ends. The original process only waits for whichever one is last.
class StandbyProcess {
 public:
  /// Returns in a child. The caller's own process never does: it exits as the last child has.
  /// Unless `survives_interrupt`, Ctrl-C ends them all.
  explicit StandbyProcess(bool survives_interrupt);

  /// The work's result; or, in the copy, the exit status of the process that did it, which is 128
  /// plus the number of a signal that killed it.
  int run(const std::function<int()>& work);

 private:
  struct SharedState;

  [[noreturn]] void supervise(const Descriptor& news) const;
  void follow_supervisor() const;

  SharedState* shared_ = nullptr;  // shared by all the processes
  int supervisor_;
  Descriptor news_;  // tells the copy how the worker ended
};

inline constexpr int kKilledBy = 128;

}  // namespace vmcore::cli
