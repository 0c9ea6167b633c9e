#include "cli/invocation.hpp"
#include "vmcore/report/native/native_memory.hpp"

namespace vmcore::cli {
namespace {

void run_mappings(Invocation& call) {
  constexpr std::uint64_t kShown = 500;
  call.answer(list_mappings(call.dump().process(), call.runtime_with(Part::heap), call.jobs(),
                            call.findings()),
              call.top(kShown));
}

}  // namespace

Command mappings_command() {
  return {.name = "mappings",
          .topic = Topic::memory,
          .arguments = "CORE",
          .summary = "the mappings of the process, as pmap lists them",
          .details =
              "Lists the mapped files, the one with the most mappings first, and then each mapping "
              "with its area and the bytes that were touched. A page that equals its file does not "
              "count.",
          .example = "core.1234",
          .options = {kTopOption},
          .run = run_mappings};
}

}  // namespace vmcore::cli
