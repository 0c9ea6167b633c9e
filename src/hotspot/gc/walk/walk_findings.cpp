#include "hotspot/gc/walk/walk_findings.hpp"

#include "hotspot/objects/object_decoder.hpp"

namespace vmcore::hotspot {

Finding explain_bad_header(const Vm& vm, Address object) {
  const DecodedObject decoded = vm.objects().decode(object);
  Finding finding{FindingKind::bad_class_pointer, Severity::corrupt, object,
                  vm.objects().describe_error(object, decoded)};
  if (decoded.java_class != nullptr)
    finding.kind =
        decoded.java_class->is_array ? FindingKind::bad_array_length : FindingKind::bad_size;
  if (decoded.error == HeaderError::missing_memory) {
    finding.kind = FindingKind::missing_memory;
    finding.severity = Severity::inconclusive;
  }
  return finding;
}

}  // namespace vmcore::hotspot
