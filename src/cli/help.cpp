#include "cli/help.hpp"

#include <algorithm>

namespace vmcore::cli {
namespace {

void write_options(report::TextWriter& text, std::vector<Option> options) {
  options.insert(options.end(), common_options().begin(), common_options().end());
  report::Table table("<<");
  for (const Option& option : options) {
    const std::size_t comma = option.name.find(',');
    table.row(
        {fmt::format(
             "{}--{} {}",
             comma == std::string_view::npos ? "    " : fmt::format("-{}, ", option.name.back()),
             option.name.substr(0, comma), option.value),
         std::string(option.help)});
  }
  text.blank();
  text.line("Options:");
  table.write(text, 2);
}

void write_program_help(report::TextWriter& text) {
  text.line("Usage: vmcore-analyze CORE                   the same as: summary CORE");
  text.line("       vmcore-analyze COMMAND CORE [ARG...] [OPTION...]");
  text.blank();
  text.line("Explains a JVM's core dump, from the core alone.");
  text.blank();
  text.line("Commands (each has its own --help):");
  report::Table table("<<");
  std::vector<Command> commands = all_commands();
  std::ranges::sort(commands, {}, [](const Command& each) {
    return std::tuple(each.topic, each.name != "summary", each.name);
  });
  for (const Command& each : commands) {
    if (&each != commands.data() && (&each)[-1].topic != each.topic) table.row({});
    table.row({std::string(each.name), std::string(each.summary)});
  }
  table.write(text, 2);
  write_options(text, {});
  text.blank();
  text.paragraph(
      "Exit status: 0 a complete answer, 1 corruption found, 2 wrong usage, 3 no "
      "answer, 4 a partial answer.");
  text.blank();
  text.line("Example:");
  text.line("  vmcore-analyze core.1234");
}

}  // namespace

void write_help(report::TextWriter& text, const Command* command) {
  if (command == nullptr) return write_program_help(text);
  text.line("Usage: vmcore-analyze {} {} [OPTION...]", command->name, command->arguments);
  text.blank();
  text.paragraph(command->details);
  write_options(text, command->options);
  text.blank();
  text.line("Example:");
  text.line("  vmcore-analyze {} {}", command->name, command->example);
}

}  // namespace vmcore::cli
