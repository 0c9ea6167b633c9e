#pragma once

#include "cli/invocation.hpp"
#include "vmcore/report/jhsdb.hpp"

namespace vmcore::cli {

/// A command's own options, and those that all of jhsdb's modes take.
std::vector<Option> with_jhsdb_options(std::vector<Option> options);

/// Answers as Invocation::answer_with does, with jhsdb's first lines before the text.
void answer_as_jhsdb(Invocation& call, const std::function<void(report::jhsdb::Sheet&)>& text,
                     const std::function<void(report::JsonWriter&)>& json_members);

}  // namespace vmcore::cli
