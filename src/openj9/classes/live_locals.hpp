#pragma once

#include <map>

#include "openj9/classes/methods.hpp"

namespace vmcore::openj9 {

/// By slot: the kind as which a method will read a local before it writes it; else nothing.
using LiveLocals = std::vector<std::optional<JavaKind>>;

/// Works out which locals are live, as the collector does: it updates no others, so those may hold
/// the old address of anything. Not to be shared between threads.
class LocalLiveness {
 public:
  explicit LocalLiveness(const AddressSpace& memory) : memory_(memory) {}

  /// Null if the bytecodes cannot be followed, as past a debugger's breakpoint.
  const LiveLocals* at(const MethodRecord& method, std::uint64_t bci);

 private:
  const AddressSpace& memory_;
  std::map<std::pair<Address, std::uint64_t>, std::optional<LiveLocals>> known_;
  std::uint64_t steps_ = 0;
};

}  // namespace vmcore::openj9
