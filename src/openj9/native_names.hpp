#pragma once

#include "openj9/vm.hpp"

namespace vmcore::openj9 {

class OpenJ9Names final : public NativeNames {
 public:
  explicit OpenJ9Names(const Vm& vm) : vm_(vm) {}

  std::optional<VmArea> area_at(Address address) const override;
  std::string vm_thread_name(const OsThread& thread) const override;
  bool reports_error(const Frame& frame) const override;

 private:
  std::optional<VmArea> class_area_at(const Capability& fields, Address address) const;

  const Vm& vm_;
};

}  // namespace vmcore::openj9
