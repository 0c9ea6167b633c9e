#include "cli/choices.hpp"
#include "cli/invocation.hpp"
#include "vmcore/report/heap.hpp"

namespace vmcore::cli {
namespace {

void run_histogram(Invocation& call) {
  call.answer(chosen_histogram(call, call.dump(), call.findings()), call.top());
}

}  // namespace

Command histogram_command() {
  return {.name = "histogram",
          .topic = Topic::leaks,
          .arguments = "CORE",
          .summary = "objects and bytes by class",
          .details =
              "Counts every object in the heap, reachable or not, as `jcmd GC.class_histogram "
              "-all` does, and lays the text out as `jmap -histo` does.",
          .example = "core.1234 --top 20",
          .options = {kSolidityOption, kTopOption},
          .run = run_histogram,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
