#include "cli/invocation.hpp"
#include "vmcore/report/address.hpp"

namespace vmcore::cli {
namespace {

void run_inspect(Invocation& call) {
  const Address address = address_argument(call.arguments()[1], "ADDR");
  call.answer(inspect(call.runtime(), address, call.findings()), call.top(100));
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .topic = Topic::objects,
          .arguments = "CORE ADDR",
          .summary = "one object's fields or elements",
          .details =
              "Shows the object that starts at ADDR: its fields, an array's elements, a "
              "String's text, a box's value, a collection's items. `objects`, `find` and `class` "
              "give addresses.",
          .example = "core.1234 0xfe012a48",
          .options = {kTopOption},
          .run = run_inspect,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
