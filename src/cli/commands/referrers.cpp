#include "cli/invocation.hpp"
#include "vmcore/report/paths.hpp"

namespace vmcore::cli {
namespace {

void run_referrers(Invocation& call) {
  const Address object = address_argument(call.arguments()[1], "ADDR");
  call.answer(find_referrers(call.graph(), object, call.top(100)));
}

}  // namespace

Command referrers_command() {
  return {.name = "referrers",
          .topic = Topic::objects,
          .arguments = "CORE ADDR",
          .summary = "who refers to an object",
          .details =
              "Lists the roots and the objects, reachable or not, that refer to the object, each "
              "with its field or index.",
          .example = "core.1234 0xfc4a1b20",
          .options = {kTopOption},
          .run = run_referrers,
          .needs = {Part::heap, Part::links}};
}

}  // namespace vmcore::cli
