#pragma once

#include "vmcore/model/class_file.hpp"
#include "vmcore/model/java_class.hpp"

namespace vmcore {

enum class Initialization { loaded, linked, being_initialized, initialized, failed };

std::string_view name_of(Initialization state);

struct MethodState {
  Address address;  ///< of the VM's own record of it
  std::string name;
  std::string descriptor;
  std::uint16_t access = 0;
  std::optional<int> compiled_tier;  ///< of the code that a call runs; empty if it is interpreted
  std::optional<int> osr_tier;       ///< the highest of the code for its loops
};

struct ClassState {
  Initialization initialization = Initialization::loaded;
  bool redefined = false;
  std::vector<MethodState> methods;  ///< in the order of ClassFile::methods
};

/// Reads a class that is no array as the VM has it now. Not to be shared between threads.
class ClassFileReader {
 public:
  virtual ~ClassFileReader() = default;

  virtual ClassState state_of(const JavaClass& java_class) = 0;
  virtual ClassFile class_file_of(const JavaClass& java_class) = 0;
};

}  // namespace vmcore
