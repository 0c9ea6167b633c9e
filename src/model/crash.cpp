#include "vmcore/model/crash.hpp"

#include <csignal>

namespace vmcore {

std::string_view name_of(CrashKind kind) {
  switch (kind) {
    case CrashKind::signal:
      return "signal";
    case CrashKind::out_of_memory:
      return "out_of_memory";
    case CrashKind::fatal_error:
      return "fatal_error";
    case CrashKind::killed:
      break;
  }
  return "killed";
}

std::optional<Address> Crash::fault_address() const {
  // SI_KERNEL comes without an address, as for one that is not canonical.
  if (!signal || signal->code <= 0 || signal->code == SI_KERNEL) return std::nullopt;
  return signal->fault_address;
}

}  // namespace vmcore
