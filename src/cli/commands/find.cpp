#include "cli/invocation.hpp"
#include "vmcore/report/heap.hpp"

namespace vmcore::cli {
namespace {

void run_find(Invocation& call) {
  const std::uint64_t top = call.top(100);
  call.answer(find_strings(call.runtime(), call.arguments()[1], top, call.jobs(), call.findings()),
              top);
}

}  // namespace

Command find_command() {
  return {.name = "find",
          .topic = Topic::objects,
          .arguments = "CORE TEXT",
          .summary = "the Strings that contain a text",
          .details =
              "Lists the Strings in the heap that contain TEXT, matching case. Put -- before a "
              "TEXT that looks like an option.",
          .example = "core.1234 jdbc:",
          .options = {kTopOption},
          .run = run_find,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
