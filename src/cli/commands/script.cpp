#include <unistd.h>

#include "cli/invocation.hpp"
#include "launcher/python.hpp"

namespace vmcore::cli {
namespace {

void check_script_file(const std::string& file) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(file, ignored);
  if (file == "-" || (!is_folder && access(file.c_str(), R_OK) == 0)) return;
  const std::string reason = std::generic_category().message(is_folder ? EISDIR : errno);
  throw UsageError(FindingKind::bad_script,
                   fmt::format("cannot read the script {}: {}", file, reason));
}

void run_script(Invocation& call) {
  const std::vector<std::string>& arguments = call.arguments();
  check_script_file(arguments[1]);
  launcher::require_python_extension();
  std::string switches;
  for (const char* name : {"json", "quiet", "verbose", "no-cache"}) {
    if (call.has(name)) switches += fmt::format("{} ", name);
  }
  std::vector<std::string> command = launcher::python_command("_script.py");
  command.insert(command.end(), {arguments[0], call.option("sysroot"), call.option("libjvm"),
                                 call.option("structs"), call.option("classpath"),
                                 std::to_string(call.jobs()), switches});
  command.insert(command.end(), arguments.begin() + 1, arguments.end());
  launcher::become(std::move(command));
}

}  // namespace

Command script_command() {
  return {.name = "script",
          .topic = Topic::scripting,
          .arguments = "CORE FILE.py [ARG...]",
          .summary = "run a Python file with the core open as `dump`",
          .details =
              "Runs FILE.py, or standard input for -, with the module `vmcore` imported and the "
              "core open as `dump`. Every word after FILE.py goes to the script, so put options "
              "before it. The exit status is the script's.",
          .example = "core.1234 examples/thread_pools.py",
          .run = run_script};
}

}  // namespace vmcore::cli
