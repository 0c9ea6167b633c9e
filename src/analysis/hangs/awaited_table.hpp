#pragma once

#include <map>

#include "vmcore/model/thread.hpp"

namespace vmcore {

/// Gives all the waiters of one thing the same Awaited.
class AwaitedTable {
 public:
  /// `fill` completes a new one.
  template <class Fill>
  std::shared_ptr<const Awaited> get(AwaitedKind kind, Address address, const Fill& fill) {
    std::shared_ptr<const Awaited>& known = known_[{address, kind}];
    if (!known) {
      Awaited awaited{kind, address};
      fill(awaited);
      known = std::make_shared<const Awaited>(std::move(awaited));
    }
    return known;
  }

 private:
  std::map<std::pair<Address, AwaitedKind>, std::shared_ptr<const Awaited>> known_;
};

/// "the ReentrantLock at 0x...". The JDK's synchronizers are named after their public class.
std::string name_blocker(const LockWait& wait);

}  // namespace vmcore
