#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/model/java_class.hpp"

namespace vmcore {

enum class ValueLocation { stack_slot, in_register, constant, virtual_object, optimized_out };

/// "stack_slot", "register", "constant", "virtual_object" or "optimized_out".
std::string_view name_of(ValueLocation location);

/// The class of an object, and for a java.lang.Class the class that it stands for.
struct ObjectType {
  const JavaClass* java_class = nullptr;  ///< null if there is no readable object
  const JavaClass* mirrored = nullptr;
};

/// A local variable, an operand, a locked object, or a field of a virtual object.
struct FrameValue {
  std::string name;  ///< empty where the class file has none
  std::string type;  ///< the declared one, or else the kind's name; empty if nothing is known
  int slot = 0;      ///< its index among the locals, operands, monitors, fields or elements
  ValueLocation location = ValueLocation::optimized_out;
  Address address;  ///< where in memory it was read from, if anywhere
  std::string register_name;

  /// Empty for a virtual object, for what was optimized out, and for a register that was not saved.
  std::optional<Value> value;
  bool compressed = false;  ///< stored as a narrow reference; `value` is decoded
  bool eliminated = false;  ///< a monitor that the compiler proved needless, and nobody holds
  /// The VM records no kind for it, or the collector may have moved its object. Such a value may be
  /// stale or misread, and is no evidence of damage.
  bool guessed = false;

  ObjectType referent;                 ///< of a reference or a virtual object
  std::optional<std::string> text;     ///< of a String; filled in by dump_threads
  std::optional<std::string> display;  ///< the same, of a box or another value type

  /// Tells apart the virtual objects of one physical frame.
  std::uint32_t object_id = 0;
  /// A virtual object's fields or elements. Empty where the object recurs within one value.
  std::vector<FrameValue> fields;

  /// The object that it refers to, or null.
  Address object() const {
    return value && value->kind == JavaKind::reference ? value->address() : Address();
  }
};

enum class MonitorState {
  locked,
  waiting_to_lock,
  waiting_on,  ///< entered by this frame, and released for now by Object.wait()
  eliminated,
};

std::string_view name_of(MonitorState state);

struct FrameMonitor {
  FrameValue owner;
  MonitorState state = MonitorState::locked;
};

}  // namespace vmcore
