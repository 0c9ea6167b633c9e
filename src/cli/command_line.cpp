#include "cli/command_line.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <filesystem>

#include "cli/options.hpp"
#include "vmcore/base/error.hpp"
#include "vmcore/base/names.hpp"

namespace vmcore::cli {
namespace {

namespace po = boost::program_options;

const Command* find_command_named(std::string_view name) {
  const auto found = std::ranges::find(all_commands(), name, &Command::name);
  return found != all_commands().end() ? &*found : nullptr;
}

[[noreturn]] void refuse_option(const std::string& typed, const Command* command) {
  const std::string name = typed.substr(0, typed.find('='));
  NearestName nearest(name);
  for (const Option& option : options_of(command)) nearest.consider("--" + long_name(option));
  throw UsageError(
      FindingKind::unknown_option,
      fmt::format("{} has no option {}{}", command != nullptr ? command->name : "the program", name,
                  nearest.suggestion()));
}

/// Text to search for often starts with a dash, as in -Xmx, and SQL with a comment.
bool is_dashed_argument(const Command& command, std::string_view word) {
  if (command.arguments.ends_with("SQL"))
    return word.starts_with("--") && word.find('\n') != std::string_view::npos;
  return command.arguments.ends_with("TEXT") && word.starts_with('-') && !word.starts_with("--") &&
         word.find_first_not_of("vqhj0123456789", 1) != std::string_view::npos;
}

/// Options may come before the command, so those of every command are parsed.
Request split_words(const std::vector<std::string>& words) {
  po::options_description known;
  for (const Option& option : options_of(nullptr)) {
    const std::string name(option.name);
    option.value.empty() ? known.add_options()(name.c_str(), "")
                         : known.add_options()(name.c_str(), po::value<std::string>(), "");
  }
  // An abbreviation that works today would break when a later release adds an option.
  constexpr int kStyle =
      po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  const Command* command = guess_command(words);
  const auto dashed_text = [&](std::vector<std::string>& rest) -> std::vector<po::option> {
    const std::string word = rest.front();
    if (command == nullptr || !is_dashed_argument(*command, word)) return {};
    rest.erase(rest.begin());
    return {po::option("", {word})};
  };
  Request request;
  try {
    const po::parsed_options parsed = po::command_line_parser(words)
                                          .options(known)
                                          .style(kStyle)
                                          .extra_style_parser(dashed_text)
                                          .allow_unregistered()
                                          .run();
    for (const po::option& each : parsed.options) {
      if (each.unregistered) refuse_option(each.original_tokens.front(), command);
      const std::string value = each.value.empty() ? "" : each.value.front();
      if (each.position_key >= 0) {
        request.arguments.push_back(value);
      } else {
        request.options[each.string_key] = value;
      }
    }
  } catch (const po::error& error) {
    throw UsageError(FindingKind::bad_option, error.what());
  }
  return request;
}

/// Leaves a script the words after its name, whatever they look like.
Request split_script_line(const std::vector<std::string>& words) {
  constexpr std::size_t kOwnArguments = 3;  // the command, the core and the file
  for (auto end = words.begin(); end != words.end();) {
    if ((end++)->starts_with('-') && end[-1] != "-") continue;
    Request request = split_words({words.begin(), end});
    if (request.arguments.size() < kOwnArguments) continue;
    if (end != words.end() && *end == "--") ++end;
    request.arguments.insert(request.arguments.end(), end, words.end());
    return request;
  }
  return split_words(words);
}

/// Takes the command out of the arguments. It may also follow the core, and defaults to summary.
const Command* take_command(std::vector<std::string>& arguments) {
  for (auto word = arguments.begin(); word != arguments.end() && word - arguments.begin() < 2;
       ++word) {
    if (const Command* command = find_command_named(*word)) {
      arguments.erase(word);
      return command;
    }
  }
  std::error_code ignored;
  const bool first_is_file = std::filesystem::exists(arguments[0], ignored);
  const std::string& word = arguments[first_is_file && arguments.size() > 1 ? 1 : 0];
  NearestName nearest(word);
  for (const Command& each : all_commands()) nearest.consider(each.name);
  const bool may_be_file = first_is_file || nearest.suggestion().empty() || word == "core";
  if (arguments.size() == 1 && may_be_file) return find_command_named("summary");
  throw UsageError(
      FindingKind::unknown_command,
      fmt::format("there is no command {}{}", word,
                  nearest.suggestion().empty() ? "; --help lists them" : nearest.suggestion()));
}

void check_against_command(const Request& request) {
  const Command& command = *request.command;
  const std::vector<Option> allowed = options_of(&command);
  for (const auto& [name, value] : request.options) {
    if (std::ranges::find(allowed, name, long_name) == allowed.end())
      refuse_option("--" + name, &command);
  }
  const auto words = static_cast<std::size_t>(std::ranges::count(command.arguments, ' ')) + 1;
  const auto optional = static_cast<std::size_t>(std::ranges::count(command.arguments, '['));
  const bool is_open_ended = command.arguments.find("...") != std::string_view::npos;
  const bool too_few = request.arguments.size() < words - optional;
  if (too_few || (request.arguments.size() > words && !is_open_ended)) {
    throw UsageError(FindingKind::bad_arguments,
                     fmt::format("too {} arguments; usage: vmcore-analyze {} {}",
                                 too_few ? "few" : "many", command.name, command.arguments));
  }
}

bool is_of_jhsdb(const Command* command) {
  return command != nullptr &&
         std::ranges::find(command->options, "core", &Option::name) != command->options.end();
}

/// Leaves out the options for jhsdb's own JVM, and refuses its other targets.
std::vector<std::string> adapt_jhsdb_words(std::vector<std::string> words) {
  std::erase_if(words, [](const std::string& word) { return word.starts_with("-J"); });
  for (const std::string& word : words) {
    if (word.starts_with("--pid") || word.starts_with("--connect")) {
      throw UsageError(FindingKind::bad_option,
                       "only cores can be read; take one with `gcore PID`, and give it as --core");
    }
  }
  return words;
}

}  // namespace

const Command* guess_command(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (const Command* command = find_command_named(word)) return command;
  }
  return nullptr;
}

Request parse_command_line(const std::vector<std::string>& words) {
  const Command* guessed = guess_command(words);
  const bool passes_words_on = guessed != nullptr && guessed->arguments.ends_with("[ARG...]");
  Request request = passes_words_on
                        ? split_script_line(words)
                        : split_words(is_of_jhsdb(guessed) ? adapt_jhsdb_words(words) : words);
  if (!request.arguments.empty() && request.arguments.front() == "help") {
    request.arguments.erase(request.arguments.begin());
    request.options["help"] = "";
  }
  const bool only_asks = request.options.contains("help") || request.options.contains("version");
  if (request.arguments.empty()) {
    if (only_asks) return request;
    throw UsageError(
        FindingKind::bad_arguments,
        "no core given; usage: vmcore-analyze [COMMAND] CORE, and --help lists the commands");
  }
  request.command = take_command(request.arguments);
  if (const auto core = request.options.find("core"); core != request.options.end())
    request.arguments.push_back(core->second);
  if (!only_asks) check_against_command(request);
  return request;
}

}  // namespace vmcore::cli
