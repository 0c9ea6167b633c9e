#pragma once

#include <unordered_map>

#include "vmcore/model/parts/vitals.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct VmEvents {
  std::vector<EventLog> logs;
  std::unordered_map<Address, std::string> thread_names;  ///< by the VM's records

  /// Its thread's name, or its address if it has ended. Nothing if the VM noted none.
  std::optional<std::string> thread_of(const VmEvent& event) const;
};

VmEvents read_vm_events(const Runtime& runtime, unsigned jobs, Findings& findings);

}  // namespace vmcore
