#include "vmcore/report/leaks.hpp"

#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

void run_leaks(Invocation& call) {
  call.answer(find_leaks(call.graph(), call.findings()), call.top());
}

}  // namespace

Command leaks_command() {
  return {.name = "leaks",
          .topic = Topic::leaks,
          .arguments = "CORE",
          .summary = "where the memory accumulates, and who holds it",
          .details =
              "Names each object, or group of objects of one class, that retains 5% or more of the "
              "reachable heap, with its path from a root. Also counts duplicate Strings and the "
              "native memory of direct buffers.",
          .example = "core.1234",
          .options = {kTopOption},
          .run = run_leaks,
          .needs = {Part::heap, Part::links}};
}

}  // namespace vmcore::cli
