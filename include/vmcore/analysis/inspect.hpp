#pragma once

#include <functional>
#include <vector>

#include "vmcore/analysis/describe.hpp"

namespace vmcore {

struct ObjectDetail {
  Object object;
  std::vector<NamedValue> fields;         ///< inherited ones first
  std::optional<std::string> text;        ///< the whole of a String
  const JavaClass* represents = nullptr;  ///< for a java.lang.Class
  /// Elements are described one at a time, since there may be two billion.
  std::function<NamedValue(std::uint32_t)> element;
};

/// Throws UsageError, saying what is there instead, unless an object starts at `address`.
/// The result refers to `findings`.
ObjectDetail inspect(const Runtime& runtime, Address address, Findings& findings);

}  // namespace vmcore
