#include "vmcore/report/verify.hpp"

#include <sstream>

#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

std::vector<std::string> split_names(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  std::vector<std::string> names;
  for (std::string name; words >> name;) names.push_back(name);
  return names;
}

void run_verify(Invocation& call) {
  constexpr std::uint64_t kShownFindings = 20;
  const Verification result =
      verify(call.runtime(), {split_names(call.option("check")), call.jobs()}, call.findings());
  if (result.verdict == Verdict::corrupt) call.set_status(kCorrupt);
  call.answer(result, call.top(kShownFindings));
}

}  // namespace

Command verify_command() {
  static const std::string kCheckHelp = "only some of: " + check_names();
  return {.name = "verify",
          .topic = Topic::ending,
          .arguments = "CORE",
          .summary = "find damage in the heap, the classes, the stacks and the handles",
          .details =
              "Checks every object's header, every reference, every class, every thread's stack "
              "and the JNI handles, and shows where the damage is. Exits 0 if the core is clean, "
              "1 if it is corrupt, and 4 if that cannot be told.",
          .example = "core.1234 --check objects,references",
          .options = {{"check", "NAMES", kCheckHelp}, kTopOption},
          .run = run_verify,
          .needs = {Part::heap, Part::integrity}};
}

}  // namespace vmcore::cli
