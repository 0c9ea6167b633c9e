#include "vmcore/model/runtime.hpp"

#include "vmcore/model/system_properties.hpp"

namespace vmcore {

void Runtime::refuse(std::string_view what) const {
  throw InputError("unsupported_vm",
                   fmt::format("{} is not supported for {}; `summary`, `info`, `structs`, `field`, "
                               "`classes` and `class` are, and the VM's own tools do the rest",
                               what, vm().name));
}

const ObjectLinks& Runtime::links() const {
  throw InputError("unsupported_vm",
                   fmt::format("the references between objects cannot be followed in {}; the "
                               "commands that need no object graph work",
                               vm().name));
}

std::vector<Setting> Runtime::properties(Findings& /*findings*/) const {
  refuse("reading the system properties");
}

std::uint64_t Runtime::metadata_bytes(const JavaClass& /*java_class*/) const {
  refuse("measuring a class's metadata");
}

std::vector<Setting> system_properties(const Runtime& runtime, Findings& findings) {
  return runtime.properties(findings);
}

}  // namespace vmcore
