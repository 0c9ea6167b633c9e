#include "query/tables.hpp"
#include "vmcore/analysis/classes.hpp"
#include "vmcore/analysis/threads.hpp"

namespace vmcore::query {
namespace {

class StoredTable {
 public:
  StoredTable(sqlite3* database, std::string_view name, std::span<const Column> columns) {
    const std::string create = table_declaration(name, columns);
    const std::string insert = fmt::format("INSERT INTO {} VALUES ({})", name,
                                           fmt::join(std::string(columns.size(), '?'), ", "));
    sqlite3_stmt* statement = nullptr;
    sqlite3_exec(database, create.c_str(), nullptr, nullptr, nullptr);
    sqlite3_prepare_v2(database, insert.c_str(), -1, &statement, nullptr);
    insert_.reset(statement);
  }

  void add(std::initializer_list<Datum> row) {
    int position = 0;
    for (const Datum& each : row) bind_value(insert_.get(), ++position, each);
    if (sqlite3_step(insert_.get()) != SQLITE_DONE) throw std::bad_alloc();
    sqlite3_reset(insert_.get());
  }

 private:
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> insert_{nullptr, sqlite3_finalize};
};

Datum text_or_null(std::string_view text) {
  return text.empty() ? Datum() : std::string(text);
}

Datum number_or_null(std::optional<std::int64_t> number) {
  return number ? Datum(*number) : Datum();
}

void fill_classes(Context& context, StoredTable& table) {
  for (const JavaClass* each : list_classes(context.runtime).classes) {
    table.add({each->name, each->address, each->mirror, each->loader,
               each->super != nullptr ? each->super->name : Datum(), each->hidden,
               each->is_array ? Datum() : std::int64_t{each->fixed_bytes},
               text_or_null(source_of(context.runtime, *each, context.findings).value_or(""))});
  }
}

std::vector<JavaThread> java_threads(Context& context) {
  return dump_threads(context.runtime, {.with_virtual_threads = true}, context.jobs,
                      context.findings)
      .threads;
}

void fill_threads(Context& context, StoredTable& table) {
  for (const JavaThread& each : java_threads(context)) {
    const LockWait wait = each.waiting_for.value_or(LockWait());
    table.add({each.name, text_or_null(each.state), each.id,
               each.tid != 0 ? std::int64_t{each.tid} : Datum(), each.daemon, each.is_virtual,
               each.object, wait.object, text_or_null(wait.owner_name.value_or(""))});
  }
}

void fill_frames(Context& context, StoredTable& table) {
  for (const JavaThread& thread : java_threads(context)) {
    std::int64_t depth = 0;
    for (const Frame& frame : thread.frames) {
      if (frame.kind == FrameKind::native) continue;
      const Method& method = frame.method();
      table.add({thread.name, thread.id, depth++, method.class_name, method.name,
                 text_or_null(method.file), number_or_null(frame.line),
                 text_or_null(name_of(frame.kind))});
    }
  }
}

void fill_roots(Context& context, StoredTable& table) {
  for (const Root& root : context.graph().roots()) {
    table.add({text_or_null(name_of(root.kind)), root.object, root.owner, root.thread,
               text_or_null(root.method), text_or_null(name_of(root.strength))});
  }
}

}  // namespace

std::vector<Column> stored_columns(std::string_view name) {
  if (name == "classes")
    return {{"name"},
            {"address"},
            {"mirror"},
            {"loader"},
            {"super"},
            {"hidden", "INTEGER"},
            {"instance_size", "INTEGER"},
            {"source"}};
  if (name == "threads")
    return {{"name"},
            {"state"},
            {"id", "INTEGER"},
            {"tid", "INTEGER"},
            {"daemon", "INTEGER"},
            {"is_virtual", "INTEGER"},
            {"object"},
            {"waiting_for"},
            {"lock_owner"}};
  if (name == "frames")
    return {{"thread"},           {"thread_id", "INTEGER"},
            {"depth", "INTEGER"}, {"class"},
            {"method"},           {"file"},
            {"line", "INTEGER"},  {"kind"}};
  if (name == "roots")
    return {{"kind"}, {"object"}, {"owner"}, {"thread"}, {"method"}, {"strength"}};
  return {};
}

void store_table(Context& context, sqlite3* database, std::string_view name) {
  StoredTable table(database, name, stored_columns(name));
  if (name == "classes") fill_classes(context, table);
  if (name == "threads") fill_threads(context, table);
  if (name == "frames") fill_frames(context, table);
  if (name == "roots") fill_roots(context, table);
}

}  // namespace vmcore::query
