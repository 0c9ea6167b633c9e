#pragma once

#include <vector>

#include "vmcore/layout/capability.hpp"
#include "vmcore/model/runtime.hpp"

namespace vmcore::hotspot {

/// The -XX flags.
class Flags {
 public:
  Flags(const Capability& fields, Findings& findings);

  /// Sorted by name.
  const std::vector<Setting>& all() const { return flags_; }
  /// False for a flag that this VM does not have. If its release should, this throws InputError.
  bool is_on(std::string_view name) const;
  std::optional<std::int64_t> integer(std::string_view name) const;

 private:
  Capability fields_;
  std::vector<Setting> flags_;
};

}  // namespace vmcore::hotspot
