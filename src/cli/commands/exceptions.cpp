#include "vmcore/report/exceptions.hpp"
#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

void run_exceptions(Invocation& call) {
  constexpr std::uint64_t kShown = 20;
  call.answer(find_exceptions(call.runtime(), call.jobs(), call.findings()), call.top(kShown));
}

}  // namespace

Command exceptions_command() {
  return {.name = "exceptions",
          .topic = Topic::ending,
          .arguments = "CORE",
          .summary = "the exceptions in the heap, with their stacks",
          .details =
              "Lists the Throwables in the heap and those pending on threads, as printStackTrace "
              "would, with equal ones counted. One that is garbage is still there until the next "
              "collection.",
          .example = "core.1234",
          .options = {kTopOption},
          .run = run_exceptions,
          .needs = {Part::heap, Part::threads, Part::exceptions}};
}

}  // namespace vmcore::cli
