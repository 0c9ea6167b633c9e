#include "vmcore/report/info.hpp"
#include "cli/lost_vm.hpp"

namespace vmcore::cli {
namespace {

void run_info(Invocation& call) {
  if (answer_without_vm(call, report::write_process_as_info)) return;
  const Info info = gather_info(call.runtime(), call.findings());
  call.answer_with([&](report::TextWriter& text) { write_text(text, info, call.has("all")); },
                   [&](report::JsonWriter& json) { write_json(json, info); });
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .topic = Topic::ending,
          .arguments = "CORE",
          .summary = "version, command line, flags, properties, counters and modules",
          .details =
              "Shows how the VM was built and started: its version, command line, flags, system"
              " properties, performance counters and native libraries.",
          .example = "core.1234",
          .options = {{"all", "", "also list the flags that are at their default"}},
          .run = run_info};
}

}  // namespace vmcore::cli
