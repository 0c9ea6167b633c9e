#include "vmcore/analysis/info.hpp"
#include <set>
#include "vmcore/elf/environment.hpp"
#include "vmcore/model/parts/vitals.hpp"

namespace vmcore {

Info gather_info(const Runtime& runtime, Findings& findings) {
  Info info{&runtime.process(), runtime.vm()};
  findings.attempt("the command line",
                   [&] { info.command_line = runtime.launch().command_line(); });
  findings.attempt("the system properties",
                   [&] { info.properties = runtime.launch().properties(findings); });
  findings.attempt("the environment", [&] {
    std::set<std::string> names;
    for (const std::string& variable : elf::read_environment(runtime.process())) {
      const std::size_t sign = std::min(variable.find('='), variable.size());
      const std::string name = variable.substr(0, sign);
      // getenv() finds the first of a name.
      if (names.insert(name).second)
        info.environment.push_back({name, variable.substr(std::min(sign + 1, variable.size()))});
    }
  });
  if (runtime.has(Part::vitals))
    findings.attempt("the limits", [&] { info.limits = runtime.vitals().limits(); });
  if (!runtime.has(Part::flags)) return info;
  findings.attempt("the flags", [&] { info.flags = runtime.flag_reader().flags(); });
  findings.attempt("the performance counters",
                   [&] { info.counters = runtime.flag_reader().counters(); });
  return info;
}

std::string as_one_line(const CommandLine& line) {
  std::vector<std::string> words = line.jvm_args;
  if (!line.java_command.empty()) words.push_back(line.java_command);
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace vmcore
