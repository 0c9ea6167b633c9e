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
  constexpr std::array kHeadings{"Why did it crash or hang?",
                                 "What fills the heap?",
                                 "What is this object, and who holds it?",
                                 "Which classes are loaded?",
                                 "What is at this address?",
                                 "For any other question:",
                                 "For scripts that call jhsdb:"};
  const std::vector<Command> commands = commands_by_topic();
  std::size_t width = 0;
  for (const Command& each : commands) width = std::max(width, each.name.size());
  std::optional<Topic> topic;
  for (const Command& each : commands) {
    if (topic != each.topic) {
      if (topic) text.blank();
      text.line("{}", kHeadings.at(static_cast<std::size_t>(each.topic)));
    }
    topic = each.topic;
    text.line("  {:<{}}  {}", each.name, width, each.summary);
  }
}

void write_program_help(report::TextWriter& text) {
  text.line("Usage: vmcore-analyze CORE                   the same as: summary CORE");
  text.line("       vmcore-analyze COMMAND CORE [ARG...] [OPTION...]");
  text.blank();
  text.line("{}", kPurpose);
  text.blank();
  text.line("Each command has its own --help.");
  text.blank();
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
