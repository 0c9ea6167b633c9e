#include "cli/program.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "cli/help.hpp"
#include "cli/invocation.hpp"
#include "cli/options.hpp"
#include "cli/output_option.hpp"
#include "cli/shell/sql_lines.hpp"

namespace vmcore::cli {
namespace {

/// A name that is not found is no mistake of the user's if damage may have cost that class.
void run_command_of(const Request& request, Invocation& invocation) {
  try {
    request.command->run(invocation);
  } catch (const UsageError& error) {
    if (error.kind() != FindingKind::unknown_class) throw;
    const std::vector<Finding> warnings = invocation.collect_warnings();
    if (invocation.findings().complete()) throw;
    throw InputError(error.kind(),
                     fmt::format("the core is damaged ({}), and in the part that can be read, {}",
                                 warnings.front().message, error.what()));
  }
}

std::FILE* stream_for_answer(const Request& request) {
  return writes_file_to_standard_output(request) ? stderr : stdout;
}

ExitStatus run_request(const Request& request, const Dump* kept = nullptr) {
  report::Output output(stream_for_answer(request));
  report::TextWriter text(output);
  Invocation invocation(request, output, kept);
  if (invocation.has("help")) {
    write_help(text, request.command);
  } else if (invocation.has("version")) {
    text.line("vmcore-analyze {}", VMCORE_VERSION);
  } else {
    run_command_of(request, invocation);
  }
  output.flush();
  return invocation.status();
}

std::string error_as_json(const Command* command, FindingKind kind, std::string_view message) {
  report::Output output;
  report::JsonWriter json(output);
  json.object([&] {
    json.member("schema", kSchema);
    json.member("command", command != nullptr ? std::optional(command->name) : std::nullopt);
    json.key("error").object([&] {
      json.member("kind", name_of(kind));
      json.member("message", message);
    });
  });
  return output.text() + '\n';
}

/// What an error's report needs to know. The work keeps it up to date.
struct Attempt {
  const Command* command = nullptr;
  bool as_json = false;
  std::FILE* json_stream = stdout;

  void note(const Request& request) {
    command = request.command;
    json_stream = stream_for_answer(request);
  }
  void note(const std::vector<std::string>& words) {
    command = guess_command(words);
    as_json |= std::ranges::find(words, "--json") != words.end();
  }
};

void report_error(const Attempt& attempt, FindingKind kind, std::string_view message) {
  complain(message);
  if (!attempt.as_json) return;
  std::fputs(error_as_json(attempt.command, kind, message).c_str(), attempt.json_stream);
  std::fflush(attempt.json_stream);
}

/// A mapped file that shrinks, or whose disk fails, shows as SIGBUS.
void exit_on_lost_file(const Attempt& attempt) {
  constexpr std::string_view kMessage =
      "the core was cut or became unreadable while in use; copy it and try again";
  // A handler may not allocate.
  static std::string text;
  static std::string json;
  static int json_descriptor = STDOUT_FILENO;
  json_descriptor = fileno(attempt.json_stream);
  text = fmt::format("vmcore-analyze: {}\n", kMessage);
  json =
      attempt.as_json ? error_as_json(attempt.command, FindingKind::unreadable_file, kMessage) : "";
  std::signal(SIGBUS, [](int /*signal*/) {
    // Several threads may fault at once.
    static std::atomic_flag is_reported;
    while (is_reported.test_and_set()) pause();
    [[maybe_unused]] auto written = write(STDERR_FILENO, text.data(), text.size());
    written = write(json_descriptor, json.data(), json.size());
    _exit(kNoAnswer);
  });
}

ExitStatus reporting_errors(const Attempt& attempt, const std::function<ExitStatus()>& work) {
  try {
    return work();
  } catch (const UsageError& error) {
    report_error(attempt, error.kind(), error.what());
    return kWrongUsage;
  } catch (const CorruptData& error) {
    report_error(
        attempt, error.kind(),
        fmt::format("cannot answer, because {}; `summary` shows what is readable", error.what()));
  } catch (const Error& error) {
    report_error(attempt, error.kind(), error.what());
  } catch (const std::bad_alloc&) {
    report_error(attempt, FindingKind::out_of_memory,
                 "out of memory; allow more, or use fewer threads with --jobs");
  } catch (const std::exception& error) {
    report_error(attempt, FindingKind::internal_error,
                 fmt::format("internal error, please report it: {}", error.what()));
  }
  return kNoAnswer;
}

/// Puts the core in, unless the line has it, as one pasted from elsewhere does.
Request parse_with_core(std::vector<std::string> words, const std::string& core) {
  if (words.size() > 1 && words.front() == "vmcore-analyze") words.erase(words.begin());
  const Command* command = guess_command(words);
  if (command != nullptr && command->name == "shell" && words.front() != "help")
    throw UsageError(FindingKind::bad_arguments,
                     "this is the shell already; leave it to open another core");
  const auto has = [&](std::string_view word) {
    return std::ranges::find(words, word) != words.end();
  };
  if (words.empty() || words.front() == "help" || has("--core") ||
      (command != nullptr && command->arguments.starts_with("PATH"))) {
    return parse_command_line(words);
  }
  if (has(core)) {
    try {
      return parse_command_line(words);
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): the word is another argument
    }
  }
  words.insert((command != nullptr ? std::ranges::find(words, command->name) : words.begin()) + 1,
               core);
  return parse_command_line(words);
}

void inherit_options(const Invocation& shell, Request& request) {
  for (const char* fixed : {"sysroot", "libjvm", "structs", "classpath", "no-cache"}) {
    if (request.options.contains(fixed)) {
      throw UsageError(FindingKind::bad_option,
                       fmt::format("the core is open already; give --{} to `shell` itself", fixed));
    }
  }
  for (const Option& option : common_options()) {
    const std::string name = long_name(option);
    if (shell.has(name)) request.options.try_emplace(name, shell.option(name));
  }
}

}  // namespace

int run_program(const std::vector<std::string>& words) {
  std::signal(SIGXFSZ, SIG_IGN);  // past `ulimit -f` a write then fails, and says why
  Attempt attempt;
  attempt.note(words);
  return reporting_errors(attempt, [&] {
    const Request request = parse_command_line(words);
    attempt.note(request);
    exit_on_lost_file(attempt);
    return run_request(request);
  });
}

void exit_on_lost_file_in_script(bool as_json) {
  exit_on_lost_file({.command = guess_command({"script"}), .as_json = as_json});
}

int run_in_shell(const std::string& line, Invocation& shell) {
  const std::string& core = shell.arguments().front();
  Attempt attempt{.as_json = shell.has("json")};
  return reporting_errors(attempt, [&] {
    const std::vector<std::string> words = words_of_line(line);
    attempt.note(words);
    Request request = parse_with_core(words, core);
    attempt.note(request);
    exit_on_lost_file(attempt);
    inherit_options(shell, request);
    const bool is_same_core = !request.arguments.empty() && request.arguments.front() == core;
    return run_request(request, is_same_core ? &shell.dump() : nullptr);
  });
}

}  // namespace vmcore::cli
