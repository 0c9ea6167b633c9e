#include <fmt/format.h>

#include <set>

#include "cli/manual/manual.hpp"
#include "cli/options.hpp"

namespace vmcore::cli {
namespace {

std::string option_words(const std::vector<Option>& options) {
  std::string words;
  for (const Option& option : options) words += " --" + long_name(option);
  return words;
}

}  // namespace

std::string bash_completion() {
  std::vector<std::string_view> names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names.push_back(command.name);
    cases += fmt::format("            {}) command=$word options+='{}'; break ;;\n", command.name,
                         option_words(command.options));
  }
  std::set<std::string> with_values;
  for (const Option& option : options_of(nullptr)) {
    if (!option.value.empty()) with_values.insert("--" + long_name(option));
  }
  return fmt::format(
      R"sh(# bash completion for vmcore-analyze. Where it offers nothing, bash offers files.

_vmcore_analyze() {{
    local current=$2 previous=$3 word command='' options='{}'
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        case $word in
{}        esac
    done
    COMPREPLY=()
    case $previous in
        {}|=) return ;;
    esac
    if [[ $current == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$current")
    elif [[ -z $command ]]; then
        mapfile -t COMPREPLY < <(compgen -W '{}' -- "$current")
    fi
}}

complete -o default -F _vmcore_analyze vmcore-analyze
)sh",
      option_words(common_options()), cases, fmt::join(with_values, "|"), fmt::join(names, " "));
}

}  // namespace vmcore::cli
