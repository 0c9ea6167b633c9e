#pragma once

#include "query/context.hpp"

namespace vmcore::query {

/// Adds the functions on objects, and REGEXP.
void add_functions(Context& context, sqlite3* database);
std::vector<std::string_view> function_names();

}  // namespace vmcore::query
