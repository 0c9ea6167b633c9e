#include "cli/output_option.hpp"

#include <algorithm>
#include <array>

#include "base/class_path.hpp"
#include "vmcore/formats/output_file.hpp"

namespace vmcore::cli {

bool writes_file_to_standard_output(const Request& request) {
  constexpr std::array kOutputs{"output", "hpsg", "html", "dumpfile", "records"};
  return std::ranges::any_of(kOutputs, [&](const char* name) {
    const auto given = request.options.find(name);
    return given != request.options.end() && is_standard_output(given->second);
  });
}

void require_other_file(const std::filesystem::path& output, const std::filesystem::path& input) {
  namespace fs = std::filesystem;
  if (input.empty()) return;
  std::error_code ignored;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  // By name too, since a records file may not exist yet.
  const bool is_same =
      is_standard_output(output)
          ? fs::is_regular_file(input, ignored) && fs::equivalent("/dev/stdout", input, ignored)
          : fs::equivalent(output, input, ignored) || resolved(output) == resolved(input);
  if (is_same) refuse_to_write(output, "this command reads it");
}

std::filesystem::path checked_output(const Invocation& call, const std::filesystem::path& path) {
  const OutputFile trial(path);
  for (const std::string& argument : call.arguments()) require_other_file(path, argument);
  for (const char* name : {"structs", "libjvm", "exe", "repository", "records"})
    require_other_file(path, call.option(name));
  for (const std::filesystem::path& entry : class_path_entries(call.option("classpath"))) {
    for (const std::filesystem::path& file : files_of_class_path_entry(entry))
      require_other_file(path, file);
  }
  // The shell's file of commands.
  if (!is_standard_output(path)) require_other_file(path, "/dev/stdin");
  return path;
}

std::filesystem::path required_output(const Invocation& call, std::string_view example) {
  if (call.option("output").empty()) {
    throw UsageError(FindingKind::bad_arguments,
                     fmt::format("say where to write, as in -o {}", example));
  }
  return checked_output(call, call.option("output"));
}

}  // namespace vmcore::cli
