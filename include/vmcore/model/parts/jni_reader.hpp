#pragma once

#include <optional>

#include "vmcore/base/address.hpp"

namespace vmcore {

enum class JniReferenceKind { local, global, weak_global };

struct JniReference {
  JniReferenceKind kind = JniReferenceKind::local;
  Address thread;            ///< the VM's record of the thread that owns a local one
  Address object;            ///< null once it is deleted or cleared
  bool is_in_frame = false;  ///< as one to an argument of a native method is
};

/// What native code knows the VM by. Not to be shared between threads.
class JniReader {
 public:
  virtual ~JniReader() = default;

  /// The JNINativeInterface that every JNIEnv points to; null if it is not found.
  virtual Address function_table() = 0;
  /// The JNIEnv of a thread, by the VM's record of it.
  virtual Address environment_of(Address thread) = 0;
  /// Nothing unless the VM has such a jobject in use.
  virtual std::optional<JniReference> look_up(Address reference) = 0;
};

}  // namespace vmcore
