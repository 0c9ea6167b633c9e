#include "vmcore/report/paths.hpp"
#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

void run_paths(Invocation& call) {
  constexpr std::uint64_t kPathsShown = 5;
  const Address object = address_argument(call.arguments()[1], "ADDR");
  call.answer(find_paths(call.graph(), object, call.has("top") ? call.top() : kPathsShown));
}

}  // namespace

Command paths_command() {
  return {.name = "paths",
          .topic = Topic::objects,
          .arguments = "CORE ADDR",
          .summary = "why an object is alive",
          .details =
              "Shows the shortest strong path from a root to the object, with field names, and "
              "then the other paths that join it.",
          .example = "core.1234 0xfc4a1b20",
          .options = {{"top", "N", "show up to N paths instead of 5"}},
          .run = run_paths,
          .needs = {Part::heap, Part::links}};
}

}  // namespace vmcore::cli
