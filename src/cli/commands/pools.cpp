#include "cli/invocation.hpp"
#include "vmcore/report/threads.hpp"

namespace vmcore::cli {
namespace {

void run_pools(Invocation& call) {
  constexpr std::uint64_t kShown = 20;
  call.answer(find_pools(call.runtime(), call.jobs(), call.findings()), call.top(kShown));
}

}  // namespace

Command pools_command() {
  return {.name = "pools",
          .topic = Topic::ending,
          .arguments = "CORE",
          .summary = "the thread pools, their workers and their queues",
          .details =
              "Lists each ThreadPoolExecutor and ForkJoinPool with its size, its busy workers, and "
              "the tasks in its queue by class. The longest queue is first.",
          .example = "core.1234",
          .options = {kTopOption},
          .run = run_pools,
          .needs = {Part::heap, Part::threads}};
}

}  // namespace vmcore::cli
