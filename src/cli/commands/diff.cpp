#include "cli/choices.hpp"
#include "cli/invocation.hpp"
#include "vmcore/report/leaks.hpp"

namespace vmcore::cli {
namespace {

void run_diff(Invocation& call) {
  const Dump& first = call.dump();
  const std::string& second_path = call.arguments()[1];
  const Dump second(second_path, call.open_options());
  const Histogram before = chosen_histogram(call, first, call.findings());
  Findings in_second;
  const Histogram after = chosen_histogram(call, second, in_second);
  const auto native_of = [&](const Dump& dump, Findings& findings) {
    return account_native_memory(dump.process(), &call.runtime_of(dump), nullptr, call.jobs(),
                                 findings);
  };
  HeapDiff changes = diff(before, after);
  const NativeMemory native_before = native_of(first, call.findings());
  add_native_changes(native_before, native_of(second, in_second), changes);
  in_second.add_all(second.findings());
  for (Finding finding : in_second.list()) {
    finding.message = fmt::format("in {}, {}", second_path, finding.message);
    call.findings().add(std::move(finding));
  }
  call.answer(changes, call.top(30));
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .topic = Topic::leaks,
          .arguments = "CORE CORE2",
          .summary = "which classes grew between two cores",
          .details =
              "Lists each class's change in objects and bytes from CORE to CORE2, the greatest "
              "growth first. With `--solidity hard` only strongly reachable objects count. Then "
              "come the areas and owners of native memory that changed.",
          .example = "core.monday core.friday --solidity hard",
          .options = {kSolidityOption, kTopOption},
          .run = run_diff,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
