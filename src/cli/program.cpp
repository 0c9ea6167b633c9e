#include "cli/program.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/help.hpp"
#include "cli/invocation.hpp"

namespace vmcore::cli {
namespace {

/// A mapped file that shrinks, or whose disk fails, shows as SIGBUS.
void exit_on_lost_file(int /*signal*/) {
  constexpr std::string_view kMessage =
      "vmcore-analyze: the core was cut or became unreadable while in use; copy it and try again\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kNoAnswer);
}

ExitStatus run_request(const Request& request) {
  report::Output output(stdout);
  report::TextWriter text(output);
  Invocation invocation(request, output);
  if (invocation.has("help")) {
    write_help(text, request.command);
  } else if (invocation.has("version")) {
    text.line("vmcore-analyze {}", VMCORE_VERSION);
  } else {
    request.command->run(invocation);
  }
  output.flush();
  return invocation.status();
}

void report_error(const std::vector<std::string>& words, const Command* command,
                  std::string_view kind, std::string_view message) {
  complain(message);
  if (std::ranges::find(words, "--json") == words.end()) return;
  report::Output output;
  report::JsonWriter json(output);
  json.object([&] {
    json.member("schema", kSchema);
    json.member("command", command != nullptr ? std::optional(command->name) : std::nullopt);
    json.key("error").object([&] {
      json.member("kind", kind);
      json.member("message", message);
    });
  });
  std::puts(output.text().c_str());
}

}  // namespace

int run_program(const std::vector<std::string>& words) {
  std::signal(SIGBUS, exit_on_lost_file);
  std::signal(SIGXFSZ, SIG_IGN);  // past `ulimit -f` a write then fails, and says why
  const Command* command = guess_command(words);
  try {
    const Request request = parse_command_line(words);
    command = request.command;
    return run_request(request);
  } catch (const UsageError& error) {
    report_error(words, command, error.kind(), error.what());
    return kWrongUsage;
  } catch (const CorruptData& error) {
    report_error(
        words, command, error.kind(),
        fmt::format("cannot answer, because {}; `summary` shows what is readable", error.what()));
  } catch (const Error& error) {
    report_error(words, command, error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    report_error(words, command, "out_of_memory",
                 "out of memory; limit the list with --top, or allow more");
  } catch (const std::exception& error) {
    report_error(words, command, "internal_error",
                 fmt::format("internal error, please report it: {}", error.what()));
  }
  return kNoAnswer;
}

}  // namespace vmcore::cli
