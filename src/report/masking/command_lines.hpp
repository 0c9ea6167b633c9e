#pragma once

#include <span>
#include <string>
#include <string_view>

namespace vmcore::report::masking {

/// Keeps an option's name, and its value only if that is known to be harmless. `numeric_flags` are
/// the VM's flags that hold a number, sorted; if they are not known, any -XX flag may hold one.
std::string mask_option(std::string_view option, std::span<const std::string> numeric_flags = {});

/// Keeps the main class or jar, and masks its arguments.
std::string mask_java_command(std::string_view command);

/// For the start of the command line, as the kernel keeps it. The program stays, and if that is
/// `java`, so does what precedes the first masked value.
std::string mask_process_arguments(std::string_view arguments);

}  // namespace vmcore::report::masking
