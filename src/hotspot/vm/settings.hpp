#pragma once

#include "hotspot/vm.hpp"

namespace vmcore::hotspot {

class Settings final : public Launch, public FlagReader {
 public:
  explicit Settings(const Vm& vm) : vm_(vm) {}

  CommandLine command_line() const override;
  std::vector<Setting> properties(Findings& findings) const override;
  std::vector<Setting> flags() const override;
  std::vector<Setting> counters() const override;
  std::optional<std::uint64_t> max_heap_bytes() const;

 private:
  const Vm& vm_;
};

}  // namespace vmcore::hotspot
