#pragma once

#include <string>
#include <string_view>

// Masking what is already masked changes nothing, so a stored record can be masked again.
namespace vmcore::report::masking {

/// For words that the process chose, such as an error's message or a thread's name. They stay,
/// but for the credentials in URLs and the value of each key=value.
std::string mask_message(std::string_view text);

/// Only the credentials in URLs.
std::string mask_urls(std::string_view text);

}  // namespace vmcore::report::masking
