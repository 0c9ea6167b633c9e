#pragma once

#include <vector>

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// One JavaThread structure, with what every user of the list needs from it.
struct ThreadRecord {
  StructPtr thread;
  std::int32_t tid = 0;
  AddressRange stack;
  bool in_java = false;                 ///< running Java code
  bool in_vm = false;                   ///< running the VM's code, and not blocked there
  const OsThread* os_thread = nullptr;  ///< its registers, if the core has them
  bool is_blocked = false;              ///< waiting inside the VM
  Address last_java_sp;  ///< where its Java frames end and the VM's begin; null if there is no such
                         ///< place
  bool is_new = false;   ///< started, but has yet to run
};

class ThreadList {
 public:
  explicit ThreadList(const Vm& vm);

  auto begin() const { return threads_.begin(); }
  auto end() const { return threads_.end(); }
  std::size_t size() const { return threads_.size(); }

 private:
  std::vector<ThreadRecord> threads_;
};

}  // namespace vmcore::hotspot
