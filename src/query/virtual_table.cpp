#include "query/virtual_table.hpp"

#include "query/sql_text.hpp"

namespace vmcore::query {
namespace {

struct Connected : sqlite3_vtab {
  VirtualTable* table = nullptr;
};

struct Scan : sqlite3_vtab_cursor {
  Context* context = nullptr;
  std::unique_ptr<Rows> rows;
  bool has_row = false;
};

VirtualTable& table_of(sqlite3_vtab* connected) {
  return *static_cast<Connected*>(connected)->table;
}

Scan& scan_of(sqlite3_vtab_cursor* cursor) {
  return *static_cast<Scan*>(cursor);
}

int connect_table(sqlite3* database, void* own, int /*count*/, const char* const* /*arguments*/,
                  sqlite3_vtab** connected, char** /*error*/) {
  auto* table = static_cast<VirtualTable*>(own);
  int status = SQLITE_ERROR;
  table->context().guard([&] {
    status = sqlite3_declare_vtab(database, table_declaration("x", table->columns()).c_str());
    if (status == SQLITE_OK) *connected = new Connected{{}, table};
  });
  return status;
}

/// How well a constraint serves to find rows, the worst first.
enum class Merit { none, constant, join, first_column };

Merit merit_of(sqlite3_index_info* plan, int constraint) {
  const auto& tested = plan->aConstraint[constraint];
  if (tested.usable == 0 ||
      sqlite3_stricmp(sqlite3_vtab_collation(plan, constraint), "BINARY") != 0)
    return Merit::none;
  if (tested.iColumn == 0) return Merit::first_column;
  // A search for each value of a list would build an index, where one walk does.
  if (sqlite3_vtab_in(plan, constraint, -1) != 0) return Merit::none;
  // In a join, a constant would give the same rows again for each row of the other table.
  sqlite3_value* constant = nullptr;
  return sqlite3_vtab_rhs_value(plan, constraint, &constant) == SQLITE_OK ? Merit::constant
                                                                          : Merit::join;
}

/// The plan's number is that of the column whose value is given, plus one.
int choose_plan(sqlite3_vtab* connected, sqlite3_index_info* plan) {
  constexpr int kOfScan = 1'000'000;
  constexpr int kOfSearch = 100;
  const bool needs_first = table_of(connected).columns().front().type == "HIDDEN";
  int chosen = -1;
  Merit best = Merit::none;
  bool is_first_unusable = false;
  for (int i = 0; i < plan->nConstraint; ++i) {
    const auto& each = plan->aConstraint[i];
    if (each.op != SQLITE_INDEX_CONSTRAINT_EQ || each.iColumn < 0) continue;
    is_first_unusable |= each.iColumn == 0 && each.usable == 0;
    if (const Merit merit = merit_of(plan, i); merit > best) {
      best = merit;
      chosen = i;
    }
  }
  plan->idxNum = chosen < 0 ? 0 : plan->aConstraint[chosen].iColumn + 1;
  if (needs_first && plan->idxNum != 1 && is_first_unusable) return SQLITE_CONSTRAINT;
  if (chosen >= 0) plan->aConstraintUsage[chosen] = {1, static_cast<unsigned char>(needs_first)};
  plan->estimatedRows = plan->idxNum == 0 ? kOfScan : (plan->idxNum == 1 ? 1 : kOfSearch);
  plan->estimatedCost = static_cast<double>(plan->estimatedRows);
  return SQLITE_OK;
}

int advance_scan(sqlite3_vtab_cursor* cursor) {
  Scan& scan = scan_of(cursor);
  return scan.context->guard([&] { scan.has_row = scan.rows->next(); });
}

int start_scan(sqlite3_vtab_cursor* cursor, int plan, const char* /*text*/, int /*count*/,
               sqlite3_value** values) {
  Scan& scan = scan_of(cursor);
  return scan.context->guard([&] {
    scan.rows.reset();
    scan.rows = table_of(cursor->pVtab)
                    .rows(plan != 0 ? std::optional(Equality{plan - 1ULL, cell_of(values[0])})
                                    : std::nullopt);
    scan.has_row = scan.rows->next();
  });
}

constexpr sqlite3_module kModule{
    .xConnect = connect_table,
    .xBestIndex = choose_plan,
    .xDisconnect =
        [](sqlite3_vtab* connected) {
          delete static_cast<Connected*>(connected);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab* connected, sqlite3_vtab_cursor** cursor) {
          Context& context = table_of(connected).context();
          return context.guard([&] { *cursor = new Scan{{}, &context}; });
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &scan_of(cursor);
          return SQLITE_OK;
        },
    .xFilter = start_scan,
    .xNext = advance_scan,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return scan_of(cursor).has_row ? 0 : 1; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* call, int column) {
          const Scan& scan = scan_of(cursor);
          return scan.context->guard([&] { set_result(call, scan.rows->cell(column)); });
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
          *id = static_cast<sqlite3_int64>(scan_of(cursor).rows->id());
          return SQLITE_OK;
        }};

}  // namespace

std::string table_declaration(std::string_view name, std::span<const Column> columns) {
  std::vector<std::string> declarations;
  for (const Column& each : columns)
    declarations.push_back(fmt::format("{} {}", quote_name(each.name), each.type));
  return fmt::format("CREATE TABLE {}({})", name, fmt::join(declarations, ", "));
}

void add_table(sqlite3* database, const std::string& name, VirtualTable& table) {
  if (sqlite3_create_module(database, name.c_str(), &kModule, &table) != SQLITE_OK)
    throw std::bad_alloc();
}

}  // namespace vmcore::query
