#include "cli/invocation.hpp"
#include "vmcore/report/crash.hpp"

namespace vmcore::cli {
namespace {

void run_events(Invocation& call) {
  call.answer(read_vm_events(call.runtime(), call.jobs(), call.findings()), call.top());
}

}  // namespace

Command events_command() {
  return {
      .name = "events",
      .topic = Topic::ending,
      .arguments = "CORE",
      .summary = "what the VM did last, from its own event logs",
      .details =
          "Shows the logs that an hs_err file has: compilations, collections, deoptimizations, "
          "classes loaded and redefined, internal exceptions and VM operations. Each keeps only "
          "its newest events. Times are seconds since the VM started.",
      .example = "core.1234 --top 5",
      .options = {{"top", "N", "show the newest N events of each log"}},
      .run = run_events,
      .needs = {Part::vitals, Part::threads, Part::native_names}};
}

}  // namespace vmcore::cli
