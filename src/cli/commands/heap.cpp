#include "vmcore/report/heap.hpp"
#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

void run_heap(Invocation& call) {
  constexpr std::uint64_t kShownRuns = 50;
  call.answer(heap_layout(call.runtime()), call.top(kShownRuns));
}

}  // namespace

Command heap_command() {
  return {.name = "heap",
          .topic = Topic::leaks,
          .arguments = "CORE",
          .summary = "the heap's generations and regions",
          .details =
              "Shows how much of each generation is in use, and the regions in address order. "
              "The text joins neighbouring regions of one kind.",
          .example = "core.1234",
          .options = {kTopOption},
          .run = run_heap,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
