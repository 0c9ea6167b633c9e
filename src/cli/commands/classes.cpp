#include "vmcore/report/classes.hpp"
#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

void run_classes(Invocation& call) {
  call.answer(list_classes(call.runtime(), call.argument_or(1, "*")), call.top());
}

}  // namespace

Command classes_command() {
  return {.name = "classes",
          .topic = Topic::classes,
          .arguments = "CORE [GLOB]",
          .summary = "the loaded classes",
          .details =
              "Lists the loaded classes by name, arrays and hidden classes included. In GLOB, *"
              " is any text and ? any one character.",
          .example = "core.1234 'com.example.*'",
          .options = {kTopOption},
          .run = run_classes};
}

}  // namespace vmcore::cli
