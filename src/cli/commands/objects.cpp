#include "cli/choices.hpp"
#include "cli/invocation.hpp"
#include "vmcore/report/heap.hpp"

namespace vmcore::cli {
namespace {

void run_objects(Invocation& call) {
  const std::uint64_t top = call.top(100);
  const Runtime& runtime = call.runtime();
  const std::vector<const JavaClass*> classes = classes_argument(runtime, call.arguments()[1]);
  call.answer(find_objects(runtime, classes, top, call.jobs(), call.findings()), top);
}

}  // namespace

Command objects_command() {
  return {.name = "objects",
          .topic = Topic::objects,
          .arguments = "CORE CLASS",
          .summary = "the instances of a class",
          .details =
              "Lists the instances of exactly that class, from any loader, in address order. "
              "CLASS may be a glob, and an array may be written byte[] or [B.",
          .example = "core.1234 java.lang.Thread",
          .options = {kTopOption},
          .run = run_objects,
          .needs = {Part::heap}};
}

}  // namespace vmcore::cli
