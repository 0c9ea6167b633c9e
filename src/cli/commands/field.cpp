#include "cli/field_source.hpp"
#include "vmcore/base/names.hpp"
#include "vmcore/report/structs.hpp"

namespace vmcore::cli {
namespace {

void run_field(Invocation& call) {
  const std::string aspect = call.option("as");
  if (call.has("as") && aspect != "offset" && aspect != "address" && aspect != "value") {
    NearestName nearest(aspect);
    for (const char* known : {"offset", "address", "value"}) nearest.consider(known);
    throw UsageError(FindingKind::bad_option,
                     fmt::format("--as takes offset, address or value, not \"{}\"{}", aspect,
                                 nearest.suggestion()));
  }
  const FieldSource source(call);
  call.answer(query_field(source.table(), source.memory(), call.arguments()[1], aspect));
}

}  // namespace

Command field_command() {
  return {.name = "field",
          .topic = Topic::memory,
          .arguments = "CORE TYPE::NAME",
          .summary = "one field of the VM's own types",
          .details =
              "Looks up one field of the VM's table. An instance field has an offset; a static "
              "has an address and a value. Without --as, all that the field has is shown. "
              "CORE may also be OpenJ9's j9ddr.dat.",
          .example = "core.1234 Universe::_collectedHeap --as value",
          .options = {{"as", "WHAT", "offset, address or value"}},
          .run = run_field,
          .needs = {Part::structures}};
}

}  // namespace vmcore::cli
