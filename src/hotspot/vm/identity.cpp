#include "hotspot/vm/identity.hpp"

#include <charconv>

namespace vmcore::hotspot {

int read_java_release(const Vm& vm) {
  // Up to Java 8, HotSpot counted its own versions: that of 8 is like "25.472-b08".
  constexpr int kOldNumberingLead = 17;
  const Capability fields = vm.capability("version");
  // The VM's own number is parsed from this text too, but only once it has started.
  const std::string version = fields.static_c_string("Abstract_VM_Version::_s_vm_release");
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  if (major <= 0) throw CorruptData(Address(), "the version string does not start with a number");
  const bool has_old_numbering = !fields.has("Abstract_VM_Version::_vm_security_version") &&
                                 version.find('+') == std::string::npos;
  return has_old_numbering ? major - kOldNumberingLead : major;
}

VmInfo read_vm_info(const Vm& vm) {
  VmInfo info{.name = "HotSpot"};
  vm.findings().attempt("the VM's version", [&] {
    const Capability fields = vm.capability("version");
    info.version = fields.static_c_string("Abstract_VM_Version::_s_vm_release");
    info.major = read_java_release(vm);
    info.build = fields.static_c_string("Abstract_VM_Version::_s_internal_vm_info_string");
    if (const std::size_t end = info.build.find(" ("); end != std::string::npos) {
      info.name = info.build.substr(0, end);
    }
  });
  return info;
}

}  // namespace vmcore::hotspot
