#include "hotspot/gc/walk_findings.hpp"

#include "hotspot/gc/object_decoder.hpp"

namespace vmcore::hotspot {

Finding explain_bad_header(const Vm& vm, Address object) {
  const DecodedObject decoded = vm.objects().decode(object);
  Finding finding{"bad_class_pointer", Severity::corrupt, object,
                  vm.objects().describe_defect(object, decoded)};
  if (decoded.java_class != nullptr)
    finding.kind = decoded.java_class->is_array ? "bad_array_length" : "bad_size";
  if (decoded.defect == Defect::missing_memory) {
    finding.kind = "missing_memory";
    finding.severity = Severity::inconclusive;
  }
  return finding;
}

}  // namespace vmcore::hotspot
