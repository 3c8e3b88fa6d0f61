#include "sql/row_query.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/sqlite_types.h"
#include "sql/functions.h"
#include "sql/query_tokens.h"
#include "sql/syntax/stream_parser.h"

namespace millrace::sql {
namespace {

// SQLite calls these deterministic, though they read the clock when given no time or 'now'.
constexpr auto kClockReaders = std::to_array<std::string_view>(
    {"date", "time", "datetime", "julianday", "unixepoch", "strftime"});

// What preparing a statement has asked for.
struct Usage {
  std::set<std::string> functions;
  std::set<std::string> columns;
  int selects = 0;
};

int record_usage(void* data, int action, const char* /*table*/, const char* name,
                 const char* /*database*/, const char* /*view*/) noexcept {
  Usage& usage = *static_cast<Usage*>(data);
  if (action == SQLITE_FUNCTION) usage.functions.insert(to_lower(name));
  if (action == SQLITE_READ && name != nullptr && *name != '\0') usage.columns.insert(name);
  if (action == SQLITE_SELECT) ++usage.selects;
  return SQLITE_OK;
}

[[noreturn]] void refuse_expression(std::string_view what) {
  throw Error(Reason::kInvalid,
              "a job's SELECT must depend on the row alone, so it cannot have {}. Do that in a "
              "query over the target table.",
              what);
}

void require_deterministic(sqlite::Connection& connection, const std::string& function) {
  auto kinds = connection.prepare(
      "SELECT max(type = 's'), max(type = 's' AND flags & ? AND narg <> 0) "
      "FROM pragma_function_list WHERE name = ?");
  kinds.with(std::int64_t{SQLITE_DETERMINISTIC}, function).step();
  if (kinds.integer(0) == 0) refuse_expression(fmt::format("the aggregate {}()", function));
  if (kinds.integer(1) == 0 && function != "pi") {
    refuse_expression(fmt::format("the non-deterministic function {}()", function));
  }
}

void refuse_clock(std::string_view query, const Usage& usage) {
  const bool reads_times = std::ranges::any_of(
      kClockReaders, [&](auto name) { return usage.functions.contains(std::string(name)); });
  const QueryTokens tokens(query);
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const bool called = tokens[i].is_name() && tokens[i + 1].is("(");
    const bool no_time =
        tokens[i + 2].is(")") || (tokens[i].is("strftime") && tokens[i + 3].is(")"));
    if (called && no_time && !tokens[i].is("pi") && !tokens[i].is("IN")) {
      refuse_expression(fmt::format("the non-deterministic function {}()", tokens.value(i)));
    }
    const std::string word = tokens[i].is_string() ? to_lower(tokens.value(i)) : "";
    if (reads_times && (word == "now" || word == "localtime")) {
      refuse_expression(fmt::format("the non-deterministic time '{}'", word));
    }
  }
}

}  // namespace

RowQuery::RowQuery(const StreamInsert& stream, std::vector<Column> inputs, bool with_delete_sign)
    : inputs_(std::move(inputs)),
      read_(inputs_.size()),
      connection_(":memory:", sqlite::Connection::Mode::kCreate) {
  sqlite3_db_config(connection_.handle(), SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  define_text_functions(connection_);
  define_decimal_functions(connection_);
  define_date_functions(connection_);

  const std::string table = "cdc_stream";
  std::vector<std::string> columns;
  columns.reserve(inputs_.size() + 1);
  for (const Column& input : inputs_) {
    columns.push_back(quote(input.name) + ' ' + sqlite::declared_type(input.type));
  }
  if (with_delete_sign || columns.empty()) {
    columns.push_back(fmt::format("{} INTEGER DEFAULT 0", kDeleteSign));
  }
  // One transaction that never ends spares each row its own.
  connection_.execute(fmt::format("CREATE TABLE {} ({}); BEGIN", table, join(columns)));
  prepare_select(stream, table);
  // Only an aggregate makes a row out of none.
  if (select_->step()) refuse_expression("an aggregate");
  connection_.execute(fmt::format("INSERT INTO {} DEFAULT VALUES", table));
  if (inputs_.empty()) return;
  const auto assignment = [](const Column& input) { return quote(input.name) + " = ?"; };
  assign_ = connection_.prepare(
      fmt::format("UPDATE {} SET {}", table, join_each(inputs_, ", ", assignment)));
}

void RowQuery::prepare_select(const StreamInsert& stream, const std::string& table) {
  std::vector<std::string> select_list(stream.select_list.size());
  std::ranges::transform(stream.select_list, select_list.begin(), with_sqlite_functions);
  const std::string query =
      fmt::format("SELECT {} FROM {} AS {} WHERE ({})", join(select_list), table,
                  stream.alias.empty() ? table : quote(stream.alias),
                  stream.where.empty() ? "1" : with_sqlite_functions(stream.where));
  Usage usage;
  sqlite3_stmt* handle = nullptr;
  sqlite3_set_authorizer(connection_.handle(), record_usage, &usage);
  const int result = sqlite3_prepare_v2(connection_.handle(), query.c_str(), -1, &handle, nullptr);
  select_.emplace(handle);
  const std::string message = sqlite3_errmsg(connection_.handle());
  sqlite3_set_authorizer(connection_.handle(), nullptr, nullptr);
  if (result != SQLITE_OK) {
    throw Error(Reason::kInvalid, "the job's SELECT is not valid: {}. Its columns are {}.", message,
                join_each(inputs_, ", ", [](const Column& input) { return input.name; }));
  }
  if (usage.selects > 1) refuse_expression("a subquery");
  for (const std::string& function : usage.functions) require_deterministic(connection_, function);
  refuse_clock(query, usage);
  for (const std::string& column : usage.columns) {
    if (const auto input = find_input(column.c_str())) {
      read_[*input] = true;
    } else if (column != kDeleteSign) {
      refuse_expression(fmt::format("{}, which is not a column of the source", column));
    }
  }
  for (int i = 0; i < sqlite3_column_count(handle); ++i) {
    // An expression with no alias is named as it was written.
    std::string name = sqlite3_column_name(handle, i);
    if (const auto item = std::ranges::find(select_list, name); item != select_list.end())
      name = stream.select_list[item - select_list.begin()];
    outputs_.push_back({std::move(name), find_input(sqlite3_column_origin_name(handle, i))});
  }
}

std::optional<std::size_t> RowQuery::find_input(const char* name) const {
  if (name == nullptr) return std::nullopt;
  const auto found = std::ranges::find(inputs_, name, &Column::name);
  if (found == inputs_.end()) return std::nullopt;
  return found - inputs_.begin();
}

bool RowQuery::evaluate(std::span<const ValueView> row) {
  select_->reset();
  if (assign_) {
    for (int i = 0; i < std::ssize(row); ++i) assign_->bind(i + 1, row[i]);
    assign_->run();
  }
  const int result = sqlite3_step(select_->handle());
  if (result == SQLITE_ROW || result == SQLITE_DONE) return result == SQLITE_ROW;
  throw Error(Reason::kValueNotStorable, "the job's SELECT failed: {}.",
              sqlite3_errmsg(connection_.handle()));
}

}  // namespace millrace::sql
