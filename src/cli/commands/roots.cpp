#include "cli/choices.hpp"
#include "cli/invocation.hpp"
#include "vmcore/report/paths.hpp"

namespace vmcore::cli {
namespace {

void run_roots(Invocation& call) {
  RootChoice choice{.with_weak = call.has("weak")};
  if (call.has("kind")) {
    for (const std::size_t index : choices_argument(call.option("kind"), kRootKindNames, "--kind"))
      choice.kinds.push_back(static_cast<RootKind>(index));
  }
  call.answer(list_roots(call.graph(), choice, call.top(100)));
}

}  // namespace

Command roots_command() {
  return {.name = "roots",
          .topic = Topic::objects,
          .arguments = "CORE",
          .summary = "the references that keep objects alive",
          .details =
              "Lists each garbage collection root with its kind and owner. The kinds are "
              "system_class, frame, virtual_thread, thread, monitor, jni_local, jni_global and vm.",
          .example = "core.1234 --kind jni_global",
          .options = {{"kind", "KINDS", "list only these kinds, with commas between them"},
                      {"weak", "", "also list weak roots, such as interned Strings"},
                      kTopOption},
          .run = run_roots,
          .needs = {Part::heap, Part::links}};
}

}  // namespace vmcore::cli
