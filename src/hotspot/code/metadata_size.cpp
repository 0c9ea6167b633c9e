#include "hotspot/code/metadata_size.hpp"

#include "hotspot/classes/metadata.hpp"
#include "hotspot/code/call_sites.hpp"
#include "vmcore/base/chain_guard.hpp"

namespace vmcore::hotspot {

std::uint64_t read_metadata_bytes(const Vm& vm, const JavaClass& java_class) {
  constexpr std::uint64_t kMostWords = 1U << 20;
  const Capability fields = vm.capability("metadata_sizes");
  const auto words = [&](const StructPtr& owner, std::string_view key) {
    return checked_count(owner.integer(fields.member(key)), kMostWords, owner.address(), "a size");
  };
  const StructPtr klass = vm.at(java_class.address);
  const std::vector<Address> methods = CallSites(vm).methods_of(java_class);
  // Each entry of the pool has a word and a tag.
  std::uint64_t bytes =
      fields.size_of("InstanceKlass") + fields.size_of("ConstantPool") +
      kWord * (words(klass, "Klass::_vtable_len") + words(klass, "InstanceKlass::_itable_len")) +
      (kWord + 1) * words(vm.metadata().constant_pool_of(java_class), "ConstantPool::_length") +
      (kWord + fields.size_of("Method")) * methods.size();
  const Member body = fields.member("Method::_constMethod");
  for (const Address method : methods)
    bytes += kWord * words(vm.at(method).follow(body), "ConstMethod::_constMethod_size");
  return bytes;
}

}  // namespace vmcore::hotspot
