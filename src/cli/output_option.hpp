#pragma once

#include <filesystem>

#include "cli/invocation.hpp"

namespace vmcore::cli {

/// The file that a command cannot do without. Throws UsageError if -o does not name one.
inline std::filesystem::path required_output(const Invocation& call, std::string_view example) {
  if (call.option("output").empty()) {
    throw UsageError("bad_arguments", fmt::format("say where to write, as in -o {}", example));
  }
  return call.option("output");
}

}  // namespace vmcore::cli
