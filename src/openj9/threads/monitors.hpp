#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

/// Reads objects' locks. Not to be shared between threads.
class Monitors {
 public:
  explicit Monitors(const Vm& vm) : vm_(vm), fields_(vm.capability("monitors")) {}

  struct Lock {
    Address owner;    ///< a J9VMThread; null if there is none
    Address monitor;  ///< null unless the lock is inflated
  };
  Lock of(Address object, const JavaClass& type);

  /// Visits each monitor in the VM's tables, with the place of its object's address.
  void for_each(const std::function<void(const StructPtr& monitor, Address slot)>& visit) const;

 private:
  std::uint64_t lock_word_of(Address object, const JavaClass& type);

  const Vm& vm_;
  Capability fields_;
  std::optional<std::unordered_map<Address, Address>> by_object_;
  std::unordered_map<Address, Address> by_os_thread_;
};

}  // namespace vmcore::openj9
