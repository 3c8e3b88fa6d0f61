#include "sql/virtual_table.h"

#include <sqlite3.h>

#include <optional>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/sqlite_types.h"
#include "sql/sqlite_values.h"

namespace millrace::sql {

struct VirtualTables::Table : sqlite3_vtab {
  const TableProvider& provider() const { return *source->table.provider; }

  VirtualTables* owner = nullptr;
  const NeededTable* source = nullptr;
  std::optional<RowNumbering> row_numbers;
};

namespace {

// EXPLAIN QUERY PLAN puts a loop's number between these.
constexpr std::string_view kPlanPrefix = " VIRTUAL TABLE INDEX ";
constexpr std::string_view kPlanSuffix = ":provided";

struct VirtualCursor : sqlite3_vtab_cursor {
  VirtualTables::Table& table() const { return *static_cast<VirtualTables::Table*>(pVtab); }

  // Moves on to the next batch with a row in it, if this one is used up.
  void fill() {
    while (source && row == rows.size()) {
      row = 0;
      if (!source->next(rows)) source.reset();
    }
  }

  const ScanPlan* plan = nullptr;
  std::unique_ptr<RowCursor> source;  // null at the end
  RowBatch rows;
  std::size_t row = 0;
};

VirtualCursor& cursor_of(sqlite3_vtab_cursor* base) { return *static_cast<VirtualCursor*>(base); }

// SQLite ignores case in column names, so of `a` and `A` the second becomes `A:1`.
std::string declaration_of(const NeededTable& needed) {
  const std::vector<Column>& columns = needed.table.provider->columns();
  if (columns.empty()) throw Error(Reason::kInvalid, "{} has no column to read.", needed.module);
  std::set<std::string> taken;
  const auto declare = [&](const Column& column) {
    std::string name = column.name;
    for (int i = 1; !taken.insert(to_lower(name)).second; ++i) {
      name = fmt::format("{}:{}", column.name, i);
    }
    const bool is_caseless = std::ranges::count(needed.table.caseless_columns, column.name) != 0;
    return quote(name) + ' ' + sqlite::declared_type(column.type) +
           (is_caseless ? " COLLATE NOCASE" : "");
  };
  return "CREATE TABLE x(" + join_each(columns, ", ", declare) + ')';
}

// The mask's last bit stands for all the columns from there on.
std::vector<std::size_t> used_columns(std::uint64_t mask, std::size_t count,
                                      const std::vector<Term>& terms) {
  constexpr std::size_t kLastBit = 63;
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_tested = std::ranges::count(terms, i, &Term::column) != 0;
    if (is_tested || (mask >> std::min(i, kLastBit) & 1U) != 0) used.push_back(i);
  }
  return used;
}

}  // namespace

struct Callbacks {
  using Table = VirtualTables::Table;

  // No exception may cross SQLite's frames.
  template <typename Action>
  static int guarded(Table& table, Action action) {
    try {
      action();
      return SQLITE_OK;
    } catch (const std::exception&) {
      table.owner->failure_ = std::current_exception();
      return SQLITE_ERROR;
    }
  }

  static int connect(sqlite3* connection, void* data, int /*count*/,
                     const char* const* /*arguments*/, sqlite3_vtab** made, char** /*message*/) {
    auto& table = *static_cast<Table*>(data);
    return guarded(table, [&] {
      if (sqlite3_declare_vtab(connection, declaration_of(*table.source).c_str()) != SQLITE_OK) {
        throw Error(Reason::kInvalid, "{} cannot be read: {}.", table.source->module,
                    sqlite3_errmsg(connection));
      }
      *made = &table;
    });
  }

  static int disconnect(sqlite3_vtab* /*table*/) { return SQLITE_OK; }

  static int plan(sqlite3_vtab* base, sqlite3_index_info* info) {
    auto& table = *static_cast<Table*>(base);
    return guarded(table, [&, &owner = *table.owner] {
      const std::vector<Column>& columns = table.provider().columns();
      std::vector<Term> terms = claim_terms(*info, columns, owner.hazards_);
      std::vector<std::size_t> used = used_columns(info->colUsed, columns.size(), terms);
      auto plan = std::make_unique<ScanPlan>(table.provider(), std::move(used), std::move(terms));
      info->estimatedCost = plan->estimated_cost();
      info->estimatedRows = static_cast<sqlite3_int64>(plan->estimated_rows());
      info->idxNum = static_cast<int>(owner.loops_.size());
      info->idxStr = const_cast<char*>(kPlanSuffix.substr(1).data());
      owner.loops_.push_back({&table, std::move(plan)});
    });
  }

  static int open(sqlite3_vtab* table, sqlite3_vtab_cursor** made) {
    return guarded(*static_cast<Table*>(table), [&] { *made = new VirtualCursor(); });
  }

  static int close(sqlite3_vtab_cursor* base) {
    delete &cursor_of(base);
    return SQLITE_OK;
  }

  static int start(sqlite3_vtab_cursor* base, int number, const char* /*text*/, int count,
                   sqlite3_value** arguments) {
    VirtualCursor& cursor = cursor_of(base);
    return guarded(cursor.table(), [&, &owner = *cursor.table().owner] {
      ScanPlan& plan = *owner.loops_.at(number).plan;
      cursor.plan = &plan;
      cursor.source.reset();
      cursor.source = plan.run({arguments, static_cast<std::size_t>(count)}, owner.scans_);
      cursor.rows.clear();
      cursor.row = 0;
      cursor.fill();
    });
  }

  static int advance(sqlite3_vtab_cursor* base) {
    VirtualCursor& cursor = cursor_of(base);
    ++cursor.row;
    return guarded(cursor.table(), [&] { cursor.fill(); });
  }

  static int has_ended(sqlite3_vtab_cursor* base) { return cursor_of(base).source ? 0 : 1; }

  static int read(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
    const VirtualCursor& cursor = cursor_of(base);
    return guarded(cursor.table(), [&] {
      const TypeKind kind = cursor.table().provider().columns()[column].type.kind;
      const ValueView value = cursor.rows.at(cursor.row, cursor.plan->place_of(column));
      set_result(context, sqlite::stored_value(kind, value));
    });
  }

  // For OR and RIGHT JOIN, SQLite recognises a row of one scan in another by this. Its position
  // would not do, but its values do: rows that the query cannot tell apart fare alike.
  static int identify(sqlite3_vtab_cursor* base, sqlite3_int64* row_id) {
    const VirtualCursor& cursor = cursor_of(base);
    return guarded(cursor.table(), [&, &table = cursor.table()] {
      RowBatch stored(cursor.rows.width());
      const std::vector<TypeKind> kinds = cursor.plan->kinds();
      for (std::size_t i = 0; i < kinds.size(); ++i) {
        stored.append(sqlite::stored_value(kinds[i], cursor.rows.at(cursor.row, i)));
      }
      if (!table.row_numbers) table.row_numbers.emplace();
      *row_id = table.row_numbers->number_of(stored[0]);
    });
  }
};

VirtualTables::VirtualTables(const Translation& query, Patience patience)
    : query_(query),
      hazards_(find_list_hazards(query.sql.original())),
      scans_(std::move(patience)) {}

VirtualTables::~VirtualTables() = default;

void VirtualTables::register_with(sqlite::Connection& connection) {
  // With no xCreate, the module is a table by itself.
  static constexpr sqlite3_module kModule = {
      .xConnect = Callbacks::connect,
      .xBestIndex = Callbacks::plan,
      .xDisconnect = Callbacks::disconnect,
      .xOpen = Callbacks::open,
      .xClose = Callbacks::close,
      .xFilter = Callbacks::start,
      .xNext = Callbacks::advance,
      .xEof = Callbacks::has_ended,
      .xColumn = Callbacks::read,
      .xRowid = Callbacks::identify,
  };
  for (const NeededTable& needed : query_.provided) {
    Table& table = *tables_.emplace_back(std::make_unique<Table>());
    table.owner = this;
    table.source = &needed;
    if (sqlite3_create_module(connection.handle(), needed.module.c_str(), &kModule, &table) !=
        SQLITE_OK) {
      sqlite::throw_last_error(connection.handle());
    }
  }
}

void VirtualTables::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

std::vector<std::string> VirtualTables::explain(const std::string& line) const {
  const std::size_t prefix = line.rfind(kPlanPrefix);
  const std::size_t suffix = line.find(kPlanSuffix, prefix);
  if (suffix == std::string::npos) return {line};
  const std::size_t digits = prefix + kPlanPrefix.size();
  const auto number = parse_number<std::size_t>(line.substr(digits, suffix - digits));
  if (!number || *number >= loops_.size()) return {line};
  const Loop& loop = loops_[*number];
  std::vector<std::string> lines = {
      line.substr(0, prefix) + line.substr(suffix + kPlanSuffix.size()),
      "  table: " + loop.table->source->module};
  for (const std::string& detail : loop.plan->explain()) lines.push_back("  " + detail);
  return lines;
}

}  // namespace millrace::sql
