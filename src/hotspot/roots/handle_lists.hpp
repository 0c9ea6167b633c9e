#pragma once

#include <functional>

#include "hotspot/vm.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

/// Receives the address of a full-width slot in use, which may hold null.
using SlotVisitor = std::function<void(Address slot)>;

/// Lists the slots of JNI handle blocks and OopStorages. Throws CorruptData where a list breaks.
class HandleLists {
 public:
  explicit HandleLists(const Vm& vm) : vm_(vm), fields_(vm.capability("jni_handles")) {}

  void jni_globals(const SlotVisitor& visit) const;
  void jni_weak_globals(const SlotVisitor& visit) const;
  /// Those made since the thread last called from native code into Java.
  void jni_locals(const StructPtr& thread, const SlotVisitor& visit) const;
  void local_chains(StructPtr newest, const SlotVisitor& visit) const;

  /// Empty if no OopStorage is there.
  std::string storage_name(Address storage) const;
  void storage(Address address, const SlotVisitor& visit) const;

 private:
  void globals(std::string_view key, const SlotVisitor& visit) const;
  void blocks(StructPtr block, ChainGuard& guard, const SlotVisitor& visit) const;

  const Vm& vm_;
  Capability fields_;
};

}  // namespace vmcore::hotspot
