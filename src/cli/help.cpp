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

void write_commands(report::TextWriter& text) {
  report::Table table("<<");
  const std::vector<Command> commands = commands_by_topic();
  for (const Command& each : commands) {
    if (&each != commands.data() && (&each)[-1].topic != each.topic) table.row({});
    table.row({std::string(each.name), std::string(each.summary)});
  }
  table.write(text, 2);
}

void write_program_help(report::TextWriter& text) {
  text.line("Usage: vmcore-analyze CORE                   the same as: summary CORE");
  text.line("       vmcore-analyze COMMAND CORE [ARG...] [OPTION...]");
  text.blank();
  text.line("{}", kPurpose);
  text.blank();
  text.line("Commands (each has its own --help):");
  write_commands(text);
  write_options(text, {});
  text.blank();
  text.paragraph(fmt::format("Exit status: {}", kExitStatuses));
  text.blank();
  text.line("Example:");
  text.line("  vmcore-analyze core.1234");
}

}  // namespace

std::vector<Command> commands_by_topic() {
  std::vector<Command> commands = all_commands();
  std::ranges::sort(commands, {}, [](const Command& each) {
    return std::tuple(each.topic, each.name != "summary", each.name);
  });
  return commands;
}

void write_shell_help(report::TextWriter& text) {
  text.line("Type a command without the core, as in: histogram --top 5");
  text.blank();
  write_commands(text);
  text.blank();
  text.line("`help COMMAND` explains one, and `quit` leaves.");
}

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
