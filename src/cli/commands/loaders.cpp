#include "cli/invocation.hpp"
#include "vmcore/report/classes.hpp"

namespace vmcore::cli {
namespace {

void run_loaders(Invocation& call) {
  call.answer(list_loaders(call.runtime(), call.findings()), call.top());
}

}  // namespace

Command loaders_command() {
  return {.name = "loaders",
          .topic = Topic::classes,
          .arguments = "CORE",
          .summary = "the class loaders",
          .details =
              "Lists the class loaders with their parents and the number of classes that each "
              "has defined.",
          .example = "core.1234",
          .options = {kTopOption},
          .run = run_loaders,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
