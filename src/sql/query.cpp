#include "sql/query.h"

#include <sqlite3.h>

#include <algorithm>

#include "core/error.h"
#include "core/row_batch.h"
#include "core/text.h"
#include "platform/clock.h"
#include "platform/sqlite_types.h"
#include "sql/column_typing.h"
#include "sql/compared_values.h"
#include "sql/impatience.h"
#include "sql/join_estimates.h"
#include "sql/join_planner.h"
#include "sql/memory_budget.h"
#include "sql/query_errors.h"
#include "sql/sandbox.h"
#include "sql/syntax/statement_limits.h"

namespace millrace::sql {
namespace {

constexpr std::string_view kRowHashColumn = "_millrace_hash";
// At most this much is held back while the columns' types are settled.
constexpr std::size_t kTypingRows = 1000;
constexpr std::size_t kTypingBytes = std::size_t{1} << 20;

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

// Hashes of rows with different columns never agree, so such a join would silently find nothing.
bool joins_on_row_hash(const JoinScope& scope) {
  return std::ranges::any_of(scope.shared(), [&](const SharedColumn& shared) {
    const auto& relations = scope.relations();
    return scope.column(shared.right).name == kRowHashColumn &&
           !std::ranges::equal(relations[shared.left.table].columns,
                               relations[shared.right.table].columns, {}, &RelationColumn::name,
                               &RelationColumn::name);
  });
}

void check_natural_joins(const PreparedQuery& query) {
  const std::string& sql = query.translation.sql.text();
  if (to_lower(sql).find("natural") == std::string::npos) return;
  const QueryTokens tokens(sql);
  const QueryOutline outline(tokens);
  JoinEstimates estimates(query, tokens);
  for (const SelectCore& select : outline.selects()) {
    if (std::ranges::none_of(select.items, &FromItem::natural)) continue;
    const JoinEstimate* estimate = estimates.of(select);
    if (estimate == nullptr || !joins_on_row_hash(estimate->scope)) continue;
    throw Error(Reason::kInvalid,
                "NATURAL JOIN of two tables with no key would also compare their hidden column "
                "{}. Name the columns with USING.",
                kRowHashColumn);
  }
}

bool has_limit(std::string_view sql) {
  const QueryTokens tokens(sql);
  return tokens.find({0, tokens.size()}, {"LIMIT"}) < tokens.size();
}

class QueryRun {
 public:
  QueryRun(std::string_view text, const Environment& environment, std::stop_token stop,
           Profile& profile)
      : patience_(environment.patience(std::move(stop))),
        timeout_(environment.variables.query_timeout()),
        rows_left_(environment.variables.select_limit()),
        named_(text, environment, patience_, profile),
        query_(translate(text, environment, named_)),
        tables_(query_, patience_),
        connection_(open_sandbox(query_, environment, tables_)),
        statement_(prepare(query_.sql.text())),
        shown_(shown_columns()),
        row_(shown_.size()) {
    // As in MySQL, the query's own LIMIT wins.
    if (rows_left_ != INT64_MAX && has_limit(query_.sql.text())) rows_left_ = INT64_MAX;
    for (const int i : shown_) {
      origins_.emplace_back(text_or_empty(sqlite3_column_database_name(statement_.handle(), i)),
                            text_or_empty(sqlite3_column_table_name(statement_.handle(), i)));
      typings_.emplace_back(sqlite::parse_declared_type(
          text_or_empty(sqlite3_column_decltype(statement_.handle(), i))));
    }
  }

  std::vector<Value> fit(std::span<const Value> parameters) {
    return fit_parameters(named_, parameters);
  }

  void plan(const Environment& environment, std::span<const Value> parameters) {
    const PreparedQuery prepared{query_, environment, connection_, patience_, parameters};
    check_natural_joins(prepared);
    preparation_ = plan_joins(prepared, statement_);
  }

  void bind(std::span<const Value> parameters) {
    const int wanted = sqlite3_bind_parameter_count(statement_.handle());
    if (wanted != std::ssize(parameters)) {
      throw Error(Reason::kInvalid, "the statement has {} parameters, but {} values were given.",
                  wanted, parameters.size());
    }
    for (int i = 0; i < wanted; ++i) statement_.bind(i + 1, parameters[i].view());
  }

  std::vector<ResultColumn> columns() const {
    std::vector<ResultColumn> columns;
    sqlite3_stmt* handle = statement_.handle();
    for (int i = 0; i < std::ssize(row_); ++i) {
      const std::string name = text_or_empty(sqlite3_column_name(handle, shown_[i]));
      columns.push_back(
          {heading_for(name), typings_[i].type(), origins_[i].first, origins_[i].second});
      name_origin(columns.back());
    }
    return columns;
  }

  void stream_to(ResultSink& sink) {
    if (!preparation_.required.empty()) run_preparation();
    RowBatch held(row_.size());
    bool more = step();
    while (more && observe_and_hold(held)) more = step();
    sink.begin(columns());
    std::vector<ValueView> values(row_.size());
    for (std::size_t row = 0; row < held.size(); ++row) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = held.at(row, i);
      sink.row(values);
    }
    for (; more; more = step()) sink.row(row_);
  }

  std::vector<std::string> explain(const Environment& environment) {
    return explain_joins({query_, environment, connection_, patience_}, statement_, tables_);
  }

 private:
  sqlite::Statement prepare(const std::string& sql) {
    end_when_run_out(connection_, patience_);
    sqlite3_stmt* handle = nullptr;
    const int result = sqlite3_prepare_v2(connection_.handle(), sql.c_str(), -1, &handle, nullptr);
    sqlite::Statement statement(handle);
    if (result != SQLITE_OK) fail();
    if (sqlite3_stmt_readonly(handle) == 0 || sqlite3_column_count(handle) == 0) {
      throw Error(Reason::kReadOnly, "queries are read-only, and this one would write.");
    }
    return statement;
  }

  void run_preparation() {
    const OwnStatements allowed(connection_);
    const auto execute = [&](const std::string& sql) {
      return sqlite3_exec(connection_.handle(), sql.c_str(), nullptr, nullptr, nullptr);
    };
    if (execute(preparation_.required) != SQLITE_OK) fail();
    for (const std::string& index : preparation_.indexes) {
      if (const int result = execute(index); result != SQLITE_OK && result != SQLITE_ERROR) fail();
    }
  }

  // A `*` leaves out the columns that are Millrace's own.
  std::vector<int> shown_columns() const {
    std::vector<int> shown;
    const std::string written = to_lower(query_.sql.original());
    for (int i = 0; i < sqlite3_column_count(statement_.handle()); ++i) {
      const std::string origin = text_or_empty(sqlite3_column_origin_name(statement_.handle(), i));
      if (origin != kRowHashColumn || written.find(origin) != std::string::npos) shown.push_back(i);
    }
    return shown;
  }

  // An expression is headed as it was written, unless that has raw bytes in it.
  std::string heading_for(const std::string& name) const {
    // A lone word is a column or an alias, even if a function was respelt as the same word.
    const Token first = Lexer(name).next();
    if (first.kind == TokenKind::kWord && first.text == name) return name;
    const std::string_view written = query_.sql.original_of(name);
    return is_utf8(written) ? std::string(written) : name;
  }

  void name_origin(ResultColumn& column) const {
    const auto needed = std::ranges::find(query_.provided, column.table, &NeededTable::module);
    if (column.database != "main" || needed == query_.provided.end()) return;
    column.database = needed->table.database;
    column.table = needed->table.name;
  }

  [[noreturn]] void fail() {
    if (patience_.stop.stop_requested()) throw Error(Reason::kCanceled, "the query was canceled.");
    try {
      tables_.rethrow_failure();
    } catch (const Error& error) {
      // A table's own time-out says whom it waited for. An interrupted spool says nothing useful.
      if (error.reason() == Reason::kTimeout || !has_run_out(patience_)) throw;
    }
    if (!has_run_out(patience_)) throw_query_error(connection_, query_.sql);
    throw Error(Reason::kTimeout,
                "the query ran longer than query_timeout, {} s. SET query_timeout allows more.",
                to_seconds(timeout_));
  }

  // Reads the next row into row_, if there is one.
  bool step() {
    if (patience_.stop.stop_requested()) fail();
    if (rows_left_-- == 0) return false;
    const int result = sqlite3_step(statement_.handle());
    if (result == SQLITE_DONE) return false;
    if (result != SQLITE_ROW) fail();
    for (int i = 0; i < std::ssize(row_); ++i) {
      row_[i] = statement_.column(shown_[i]);
      // Reading a value can allocate, and only the error code tells a failure from emptiness.
      if (sqlite3_errcode(connection_.handle()) == SQLITE_NOMEM) fail();
    }
    return true;
  }

  // False if there is no room to hold the current row.
  bool observe_and_hold(RowBatch& held) {
    std::size_t bytes = held.memory_bytes();
    for (std::size_t i = 0; i < row_.size(); ++i) {
      typings_[i].observe(row_[i]);
      bytes += row_[i].as_string().size();
    }
    if (held.size() == kTypingRows || bytes > kTypingBytes) return false;
    for (const ValueView value : row_) held.append(value);
    return true;
  }

  MemoryBudget budget_{kMaxQueryMemoryBytes};
  Patience patience_;
  Duration timeout_;
  std::int64_t rows_left_;
  QueryTables named_;
  Translation query_;
  VirtualTables tables_;
  sqlite::Connection connection_;
  sqlite::Statement statement_;
  std::vector<int> shown_;
  std::vector<ValueView> row_;
  std::vector<ColumnTyping> typings_;
  std::vector<std::pair<std::string, std::string>> origins_;  // database and table, as written
  Preparation preparation_;
};

}  // namespace

void run_query(std::string_view text, std::span<const Value> parameters,
               const Environment& environment, ResultSink& sink, const std::stop_token& stop,
               Profile* profile) {
  Profile unwanted;
  Profile& stages = profile != nullptr ? *profile : unwanted;
  try {
    QueryRun run(text, environment, stop, stages);
    const std::vector<Value> values = run.fit(parameters);
    run.plan(environment, values);
    run.bind(values);
    stages.enter(Profile::Stage::kExecution);
    run.stream_to(sink);
  } catch (...) {
    stages.stop();
    throw;
  }
  stages.stop();
}

std::vector<std::string> explain_query(std::string_view text, const Environment& environment,
                                       const std::stop_token& stop) {
  Profile unwanted;
  return QueryRun(text, environment, stop, unwanted).explain(environment);
}

std::vector<ResultColumn> describe_query(std::string_view text, const Environment& environment,
                                         const std::stop_token& stop) {
  Profile unwanted;
  return QueryRun(text, environment, stop, unwanted).columns();
}

}  // namespace millrace::sql
