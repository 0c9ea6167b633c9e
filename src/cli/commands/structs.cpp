#include "vmcore/report/structs.hpp"
#include "cli/field_source.hpp"

namespace vmcore::cli {
namespace {

void run_structs(Invocation& call) {
  std::optional<Address> at;
  if (call.has("at")) at = address_argument(call.option("at"), "--at");
  if (at && call.arguments().size() < 2) {
    throw UsageError(FindingKind::bad_arguments,
                     "--at needs a TYPE, as in: structs CORE InstanceKlass --at ADDR");
  }
  const FieldSource source(call);
  if (at && !source.is_core()) {
    throw UsageError(FindingKind::bad_option, "--at needs a core; a j9ddr.dat holds no memory");
  }
  call.answer(
      view_structs(source.table(), source.memory(), call.argument_or(1, "*"), at, call.findings()),
      call.top());
}

}  // namespace

Command structs_command() {
  return {.name = "structs",
          .topic = Topic::memory,
          .arguments = "CORE [TYPE]",
          .summary = "the VM's own types, fields and constants",
          .details =
              "Shows the VM's description of itself: its C++ types with each field's offset, "
              "each static's address and value, and its constants. TYPE is a name, which is "
              "shown with its ancestors, or a glob. CORE may also be OpenJ9's j9ddr.dat.",
          .example = "core.1234 InstanceKlass --at 0x800001000",
          .options = {{"at", "ADDR", "show the values of the TYPE at ADDR"}, kTopOption},
          .run = run_structs,
          .needs = {Part::structures}};
}

}  // namespace vmcore::cli
