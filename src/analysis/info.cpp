#include "vmcore/analysis/info.hpp"

namespace vmcore {

Info gather_info(const Runtime& runtime, Findings& findings) {
  Info info{&runtime.process(), runtime.vm()};
  findings.attempt("the command line",
                   [&] { info.command_line = runtime.launch().command_line(); });
  findings.attempt("the system properties",
                   [&] { info.properties = runtime.launch().properties(findings); });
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
