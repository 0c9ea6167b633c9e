#pragma once

#include <filesystem>

#include "cli/invocation.hpp"

namespace vmcore::cli {

/// Whether an option sends a file to standard output, which then has no room for the answer.
bool writes_file_to_standard_output(const Request& request);

/// `path`, once it is known that it can be written and is none of the files that the command line
/// names. To be called before any long work. Throws InputError otherwise.
std::filesystem::path checked_output(const Invocation& call, const std::filesystem::path& path);

/// The same for -o, in a command that cannot do without it. Throws UsageError if it is missing.
std::filesystem::path required_output(const Invocation& call, std::string_view example);

/// Throws InputError if the two are one file, by whatever names.
void require_other_file(const std::filesystem::path& output, const std::filesystem::path& input);

}  // namespace vmcore::cli
