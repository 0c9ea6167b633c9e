#include "openj9/strings.hpp"

#include "vmcore/model/object.hpp"

namespace vmcore::openj9 {

Strings::Strings(const Vm& vm) : vm_(vm) {
  const JavaClass* string = vm.classes().boot_class("java.lang.String");
  if (string == nullptr || find_instance_field(vm, *string, "coder") != nullptr) return;
  count_ = find_instance_field(vm, *string, "count");
  for (const char* name : {"COMPACT_STRINGS", "enableCompression"}) {
    if (const std::optional<Value> flag = static_value(vm, *string, name)) {
      compresses_ |= flag->integer() != 0;
    }
  }
}

std::optional<StringExtent> Strings::extent_of(Address string) const {
  constexpr std::uint32_t kNotCompressed = 1U << 31;
  if (count_ == nullptr) return std::nullopt;
  const auto count = vm_.memory().read<std::uint32_t>(string + count_->offset);
  return StringExtent{count & ~kNotCompressed, compresses_ && (count & kNotCompressed) == 0};
}

}  // namespace vmcore::openj9
