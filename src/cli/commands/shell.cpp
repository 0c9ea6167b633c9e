#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "cli/help.hpp"
#include "cli/invocation.hpp"
#include "cli/program.hpp"
#include "cli/shell/completion.hpp"
#include "cli/shell/prompt.hpp"
#include "cli/shell/standby_process.hpp"

namespace vmcore::cli {
namespace {

/// A failure outranks corruption, which outranks a partial answer.
ExitStatus worse_of(ExitStatus so_far, int status) {
  constexpr std::array kWorstFirst{kWrongUsage, kNoAnswer, kCorrupt, kPartial, kComplete};
  const auto* rank = std::ranges::find(kWorstFirst, status);
  if (rank == kWorstFirst.end()) rank = std::ranges::find(kWorstFirst, kNoAnswer);
  return *std::min(rank, std::ranges::find(kWorstFirst, so_far));
}

/// A line ends at LF or CR, so CRLF adds a blank one. Editors may start a file with a byte order
/// mark.
std::optional<std::string> read_piped_line() {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string line;
  for (int byte = std::getchar(); byte != '\n' && byte != '\r'; byte = std::getchar()) {
    if (byte == EOF && line.empty()) return std::nullopt;
    if (byte == EOF) break;
    line += static_cast<char>(byte);
  }
  return line.starts_with(kByteOrderMark) ? line.substr(kByteOrderMark.size()) : line;
}

bool is_one_of(std::string_view line, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, line) != words.end();
}

std::string_view without_margins(std::string_view line) {
  constexpr std::string_view kSpace = " \t";
  line.remove_prefix(std::min(line.find_first_not_of(kSpace), line.size()));
  return line.substr(0, line.find_last_not_of(kSpace) + 1);
}

int run_shell_line(std::string_view line, Invocation& shell) {
  if (!is_one_of(line, {"help", "?"})) return run_in_shell(std::string(line), shell);
  report::Output output(stdout);
  report::TextWriter text(output);
  write_shell_help(text);
  output.flush();
  return kComplete;
}

void run_shell(Invocation& call) {
  const bool is_interactive = isatty(STDIN_FILENO) != 0;
  // A command that ends by exit() would otherwise set a file back to where it was read ahead from.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
  StandbyProcess standby(is_interactive);
  const Dump& dump = call.dump();
  if (!dump.has_lost_vm()) dump.runtime();

  std::optional<Prompt> prompt;
  if (is_interactive) {
    prompt.emplace(std::bind_front(complete_line, std::cref(dump)));
    std::fputs("Type a command without the core. Tab completes, help lists, Ctrl-D leaves.\n",
               stderr);
  }
  ExitStatus worst = kComplete;
  while (const std::optional<std::string> typed =
             prompt ? prompt->read_line() : read_piped_line()) {
    const std::string_view line = without_margins(*typed);
    if (line.empty() || line.starts_with('#')) continue;
    if (is_one_of(line, {"quit", "exit", "q"})) break;
    const int status = standby.run([&] { return run_shell_line(line, call); });
    if (status == kKilledBy + SIGPIPE) _exit(status);
    if (status == kKilledBy + SIGINT) {
      std::fputs("\nInterrupted\n", stderr);
    } else if (status > kKilledBy && status < kKilledBy + NSIG) {
      complain(fmt::format("the command was ended: {}", strsignal(status - kKilledBy)));
    }
    worst = worse_of(worst, status);
  }
  call.set_status(is_interactive ? kComplete : worst);
}

}  // namespace

Command shell_command() {
  return {.name = "shell",
          .topic = Topic::scripting,
          .arguments = "CORE",
          .summary = "every command at a prompt, with the core kept open",
          .details =
              "Reads commands, without the core, from the terminal or a pipe. The core and its "
              "graph stay loaded, so later questions are quick. Options given here apply to every "
              "command. From a pipe, the exit status is the worst of the commands'.",
          .example = "core.1234",
          .run = run_shell};
}

}  // namespace vmcore::cli
