#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

/// Both throw UsageError, naming `what`.
namespace vmcore::cli {

/// "90", "1.5s", "500ms", "10m", "2h".
std::chrono::milliseconds duration_argument(std::string_view text, std::string_view what);

/// "512m", "4G", "1.5 GiB". Units are powers of 1024, as in the JVM's own options.
std::uint64_t size_argument(std::string_view text, std::string_view what);

}  // namespace vmcore::cli
