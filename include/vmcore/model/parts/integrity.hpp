#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "vmcore/model/heap.hpp"

namespace vmcore {

/// A reference that native code or the VM holds outside the heap.
struct Handle {
  std::string_view kind;  ///< such as "JNI global"
  Address slot;
  Address referent;
};

struct JavaThread;

/// The checks that only a VM's back end can make.
class Integrity {
 public:
  virtual ~Integrity() = default;

  /// Adds a finding, at the object's address, for each whose lock and hash bits are impossible.
  /// Not every VM has such bits.
  virtual void check_headers(std::span<const HeapObject> /*objects*/,
                             Findings& /*findings*/) const {}
  /// Whether the damage to a header that has lost its class, given by its bytes, starts in its
  /// first word.
  virtual bool is_first_word_damaged(Bytes header) const = 0;
  /// Adds a finding for each thing that the VM's own record of the class contradicts.
  virtual void check_class(const JavaClass& java_class, Findings& findings) const = 0;
  virtual std::vector<Handle> handles(Findings& findings) const = 0;
  /// Shows each unmounted virtual thread with its values, from several threads at once, and keeps
  /// none. Damage to the heap is left to the heap's own check.
  virtual void for_each_unmounted_thread(
      unsigned /*jobs*/, Findings& /*findings*/,
      const std::function<void(const JavaThread&)>& /*visit*/) const {}
};

}  // namespace vmcore
