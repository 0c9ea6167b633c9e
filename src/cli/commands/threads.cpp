#include "vmcore/report/threads.hpp"

#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

void run_threads(Invocation& call) {
  const ThreadDumpOptions options{.with_values = call.has("locals"),
                                  .with_native_frames = call.has("mixed"),
                                  .with_virtual_threads = call.has("virtual"),
                                  .grouped = call.has("group")};
  call.answer(dump_threads(call.runtime(), options, call.jobs(), call.findings()), call.top());
}

}  // namespace

Command threads_command() {
  return {.name = "threads",
          .topic = Topic::ending,
          .arguments = "CORE",
          .summary = "every thread's stack, locks and deadlocks",
          .details =
              "Prints a thread dump in jstack's format: each Java thread's state and stack, the "
              "locks that it holds and waits for, and any deadlocks. A thread that crashed also "
              "shows its native frames.",
          .example = "core.1234 --group",
          .options = {{"locals", "", "show each frame's local variables and operand stack"},
                      {"mixed", "", "add native frames, and the VM's and collector's threads"},
                      {"virtual", "", "list virtual threads too, which walks the heap"},
                      {"group", "", "fold threads with the same state and stack"},
                      kTopOption},
          .run = run_threads,
          .needs = {Part::threads}};
}

}  // namespace vmcore::cli
