#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

/// Links the VM's record of any of its threads, Java or not, with the thread's registers.
class ThreadRecords {
 public:
  explicit ThreadRecords(const Vm& vm);

  /// Null if the core has no such thread, or `record` is not one.
  const OsThread* os_thread_of(Address record) const;
  /// Each structure that the thread points to and that names it as its own: one, for a VM's thread.
  std::vector<Address> records_of(const OsThread& thread) const;
  /// Empty unless the VM started the thread and keeps a name for it outside the Java heap.
  std::string name_of(const OsThread& thread) const;

 private:
  Address pthread_of(Address record) const;

  const Process& process_;
  Member os_thread_, pthread_, name_;
};

}  // namespace vmcore::hotspot
