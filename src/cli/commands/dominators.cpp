#include "cli/choices.hpp"
#include "cli/invocation.hpp"
#include "vmcore/report/leaks.hpp"

namespace vmcore::cli {
namespace {

void run_dominators(Invocation& call) {
  const std::uint64_t top = call.has("top") ? call.top() : 100;
  const bool has_parent = call.arguments().size() > 1;
  if (!call.has("class")) {
    const Address parent = has_parent ? address_argument(call.arguments()[1], "ADDR") : Address();
    return call.answer(dominated_by(call.graph(), parent, top));
  }
  if (has_parent)
    throw UsageError(FindingKind::bad_arguments, "give either ADDR or --class, not both");
  const std::vector<const JavaClass*> classes =
      classes_argument(call.runtime(), call.option("class"));
  call.answer(retained_by_instances(call.graph(), classes, top));
}

}  // namespace

Command dominators_command() {
  return {.name = "dominators",
          .topic = Topic::leaks,
          .arguments = "CORE [ADDR]",
          .summary = "objects by the memory that they retain",
          .details =
              "An object retains what would be freed with it, counting strong references only. "
              "Lists the top level of the dominator tree, or what the object at ADDR dominates "
              "directly.",
          .example = "core.1234 --class java.util.HashMap",
          .options = {{"class", "NAME", "list the instances of this class or glob instead"},
                      {"top", "N", "list N objects instead of 100, or `all`"}},
          .run = run_dominators,
          .needs = {Part::heap, Part::links}};
}

}  // namespace vmcore::cli
