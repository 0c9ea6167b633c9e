#pragma once

#include "model/thread_objects.hpp"
#include "vmcore/model/java_string.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore::hotspot {

/// Reads java.lang.Thread objects. Fields are looked up in the JDK's own classes, since a subclass
/// may well declare another `name`.
class ThreadObjects {
 public:
  explicit ThreadObjects(const Runtime& runtime);

  std::string name(const Object& thread) const;
  std::int64_t id(const Object& thread) const { return thread.field(*id_).integer(); }
  /// Sets the state, priority and daemon flag of a platform thread.
  void read_status(const Object& thread, JavaThread& into) const;
  /// What a parked thread waits for, if it said so.
  std::optional<LockWait> park_blocker(const Object& thread) const;

  const JavaClass* virtual_class() const { return virtual_class_; }
  /// Nothing for a virtual thread that has not started, or has ended.
  std::optional<ThreadState> virtual_state(const Object& thread) const {
    return virtual_states_.of(thread);
  }

 private:
  const Runtime& runtime_;
  StringReader strings_;
  const JavaClass* virtual_class_;
  const JavaField* name_;
  const JavaField* id_;
  const JavaField* park_blocker_;
  const JavaField* holder_;  // of the three below, where they are not in the Thread itself
  const JavaField* status_;
  const JavaField* priority_;
  const JavaField* daemon_;
  VirtualThreadStates virtual_states_;
};

}  // namespace vmcore::hotspot
