#include "cli/invocation.hpp"
#include "vmcore/report/native/native_memory.hpp"

namespace vmcore::cli {
namespace {

void run_native(Invocation& call) {
  constexpr std::uint64_t kShown = 10;
  const Runtime* runtime = call.runtime_with(Part::links);
  const HeapGraph* graph = runtime != nullptr ? &call.graph() : nullptr;
  call.answer(
      account_native_memory(call.dump().process(), runtime, graph, call.jobs(), call.findings()),
      call.top(kShown));
}

}  // namespace

Command native_command() {
  return {.name = "native",
          .topic = Topic::leaks,
          .arguments = "CORE",
          .summary = "why the process is larger than its heap",
          .details =
              "Says where the process's memory is, which Java objects own blocks of malloc, which "
              "blocks nothing points to, and what fragmentation holds back. If Native Memory "
              "Tracking was on, adds its table.",
          .example = "core.1234",
          .options = {kTopOption},
          .run = run_native};
}

}  // namespace vmcore::cli
