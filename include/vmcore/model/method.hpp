#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vmcore/base/address.hpp"

namespace vmcore {

struct LineStart {
  int bci = 0;
  int line = 0;
};

/// A Java method, in the version that a frame runs.
struct Method {
  std::string class_name;
  std::string name;
  std::string descriptor;  ///< such as "(I[B)V"; empty if it is damaged
  std::string file;
  Address address;         ///< of the VM's own record of it
  AddressRange bytecodes;  ///< as the VM has rewritten them
  std::vector<LineStart> lines;
  bool is_native = false;
  bool is_static = false;
  bool is_synchronized = false;
  bool redefined = false;  ///< its class has since been replaced
};

std::optional<int> line_at(std::span<const LineStart> lines, int bci);

/// The descriptor of each parameter of a method descriptor such as "(I[J)V".
std::vector<std::string> parameter_descriptors(std::string_view signature);

}  // namespace vmcore
