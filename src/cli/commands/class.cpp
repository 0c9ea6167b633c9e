#include "cli/invocation.hpp"
#include "vmcore/report/classes.hpp"

namespace vmcore::cli {
namespace {

void run_class(Invocation& call) {
  call.answer(
      class_details(call.runtime(), call.arguments()[1], call.findings(), call.has("bytecode")),
      call.top());
}

}  // namespace

Command class_command() {
  return {
      .name = "class",
      .topic = Topic::classes,
      .arguments = "CORE NAME",
      .summary = "one class's source, fields, statics and methods",
      .details =
          "Shows where a class came from, its state, its fields and methods, the value of every "
          "static, and every reference that the "
          "class holds: in its statics, its constant pool and the VM's own slots. A class "
          "that several loaders define is shown once for each.",
      .example = "core.1234 java.lang.System",
      .options = {kTopOption, {"bytecode", "", "also list the bytecodes and the constant pool"}},
      .run = run_class};
}

}  // namespace vmcore::cli
