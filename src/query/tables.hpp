#pragma once

#include "query/virtual_table.hpp"

namespace vmcore::query {

inline constexpr auto kBuiltInTables = std::to_array<std::string_view>(
    {"objects", "classes", "threads", "frames", "roots", "refs", "elements", "entries"});

/// For a name such as "a.B", "a.B+" or "a.B@boot". Throws UsageError if it means no class.
std::unique_ptr<VirtualTable> open_class_table(Context& context, std::string_view name);
/// Its column for each field of these classes, after `address`.
std::vector<Column> columns_of(const Runtime& runtime, std::string_view name);

std::unique_ptr<VirtualTable> open_objects_table(Context& context);
std::unique_ptr<VirtualTable> open_references_table(Context& context);
/// What an array or a collection holds.
std::unique_ptr<VirtualTable> open_items_table(Context& context);

/// The small tables are copied into the database. Any other name has no such columns.
std::vector<Column> stored_columns(std::string_view name);
void store_table(Context& context, sqlite3* database, std::string_view name);

}  // namespace vmcore::query
