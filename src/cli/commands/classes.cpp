#include "vmcore/report/classes.hpp"
#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

void run_classes(Invocation& call) {
  const std::string glob = call.argument_or(1, "*");
  if (call.has("duplicates"))
    return call.answer(find_duplicate_classes(call.runtime(), glob, call.findings()), call.top());
  call.answer(list_classes(call.runtime(), glob), call.top());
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
          .options = {kTopOption,
                      {"duplicates", "", "only names that were loaded from several sources"}},
          .run = run_classes};
}

}  // namespace vmcore::cli
