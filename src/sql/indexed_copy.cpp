#include "sql/indexed_copy.h"

#include <sqlite3.h>

#include <algorithm>
#include <set>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "sql/comparisons.h"
#include "sql/sandbox.h"

namespace millrace::sql {
namespace {

// The expressions over one table that conditions compare with something else.
class ComparedTerms {
 public:
  ComparedTerms(const JoinScope& scope, std::size_t table)
      : scope_(scope), tokens_(scope.tokens()), table_(table) {
    for (const TokenRange term : scope.terms()) add_condition(term);
  }

  // An index for a constant would distract SQLite, which knows no statistics, from a better one.
  const std::set<std::string>& worth_indexing() const {
    return with_columns_.empty() ? with_constants_ : with_columns_;
  }

 private:
  void add_condition(TokenRange term) {
    const std::vector<TokenRange> branches = tokens_.split(term, "OR");
    if (branches.size() > 1) {
      for (const TokenRange branch : branches) {
        for (const TokenRange part : conjuncts_of(tokens_, branch)) add_condition(part);
      }
    }
    for (const Comparison& comparison : comparisons_of(tokens_, term)) {
      add_side(comparison);
      if (const auto mirrored = comparison.mirrored()) add_side(*mirrored);
    }
  }

  void add_side(const Comparison& side) {
    if (side.test == Filter::Test::kNotEqual || side.test == Filter::Test::kNotNull ||
        scope_.tables_in(side.left) != only(table_)) {
      return;
    }
    bool has_column = false;
    for (const TokenRange value : side.right) {
      if ((scope_.tables_in(value) & only(table_)) != 0) return;
      for (std::size_t at = value.begin; at < value.end; ++at) {
        has_column = has_column || tokens_.column_name_end(at) > at;
      }
    }
    (has_column ? with_columns_ : with_constants_).insert(unqualified(side.left));
  }

  std::string unqualified(TokenRange expression) const {
    std::string text;
    for (std::size_t at = expression.begin; at < expression.end; ++at) {
      text += tokens_.blank_before(at);
      at = std::max(at + 1, tokens_.column_name_end(at)) - 1;
      text += tokens_[at].text;
    }
    return text;
  }

  const JoinScope& scope_;
  const QueryTokens& tokens_;
  std::size_t table_;
  std::set<std::string> with_columns_;
  std::set<std::string> with_constants_;
};

// SQLite 3.40 would search an index for such a list in the index's own collation, and lose rows.
bool collates_a_list(const JoinScope& scope) {
  const QueryTokens& tokens = scope.tokens();
  return std::ranges::any_of(scope.terms(), [&](TokenRange term) {
    bool after_in = false;
    for (std::size_t at = term.begin; at < term.end; ++at) {
      if (after_in && tokens[at].is("COLLATE")) return true;
      after_in = after_in || tokens[at].is("IN");
    }
    return false;
  });
}

std::set<std::string> names_in(const QueryTokens& tokens) {
  std::set<std::string> names;
  for (std::size_t at = 0; at < tokens.size(); ++at) names.insert(to_lower(tokens.value(at)));
  return names;
}

// Those that the query could read. The copy has NULL in the others.
std::vector<std::string> columns_to_copy(const JoinScope& scope, std::size_t table,
                                         const std::set<std::string>& mentioned) {
  const SelectCore& select = scope.select();
  const bool takes_all = std::ranges::any_of(select.items, &FromItem::natural) ||
                         std::ranges::any_of(select.results, [&](TokenRange result) {
                           return scope.tokens()[result.end - 1].is("*");
                         });
  std::vector<std::string> names;
  for (const RelationColumn& column : scope.relations()[table].columns) {
    if (takes_all || mentioned.contains(to_lower(column.name))) names.push_back(quote(column.name));
  }
  return names;
}

// With the same affinity and collation, so that every comparison keeps its meaning.
std::string definition_like(sqlite::Connection& connection, const FromItem& item,
                            const std::string& column) {
  const char* type = nullptr;
  const char* collation = nullptr;
  if (sqlite3_table_column_metadata(connection.handle(), item.schema.c_str(), item.table.c_str(),
                                    column.c_str(), &type, &collation, nullptr, nullptr,
                                    nullptr) != SQLITE_OK) {
    sqlite::throw_last_error(connection.handle());
  }
  return fmt::format("{} {} COLLATE {}", quote(column), type == nullptr ? "" : type,
                     quote(collation));
}

bool succeeds(sqlite::Connection& connection, const std::string& sql) {
  return sqlite3_exec(connection.handle(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
}

}  // namespace

std::optional<IndexedCopy> make_indexed_copy(sqlite::Connection& connection, const JoinScope& scope,
                                             std::size_t table, std::size_t number) try {
  const FromItem& item = scope.select().items[table];
  const ComparedTerms compared(scope, table);
  if (item.schema.empty() || scope.relations()[table].remote || compared.worth_indexing().empty() ||
      collates_a_list(scope))
    return std::nullopt;

  const OwnStatements allowed(connection);
  const std::string name = fmt::format("_millrace_copy_{}", number);
  connection.execute(fmt::format(
      "CREATE TEMP TABLE {} ({})", name,
      join_each(scope.relations()[table].columns, ", ", [&](const RelationColumn& column) {
        return definition_like(connection, item, column.name);
      })));
  const std::set<std::string> mentioned = names_in(scope.tokens());
  const std::string columns = join(columns_to_copy(scope, table, mentioned));
  std::string row_ids;
  for (const char* alias : {"rowid", "oid", "_rowid_"}) {
    if (mentioned.contains(alias)) row_ids += fmt::format("{}, ", alias);
  }
  // The empty indexes let SQLite plan. Sorting fills them faster than the inserts would.
  std::string fill = fmt::format("INSERT INTO temp.{0} ({1}{2}) SELECT {1}{2} FROM {3}.{4};", name,
                                 row_ids, columns, quote(item.schema), quote(item.table));
  connection.prepare(fill);
  int indexes = 0;
  for (const std::string& term : compared.worth_indexing()) {
    const std::string create =
        fmt::format("CREATE INDEX temp.{0}_{1} ON {0} ({2}, {3});", name, indexes, term, columns);
    // It fails for an expression with a parameter, a subquery or a function that may vary.
    if (!succeeds(connection, create)) continue;
    fill = fmt::format("DROP INDEX temp.{}_{}; {} {}", name, indexes++, fill, create);
  }
  if (indexes == 0) return std::nullopt;
  return IndexedCopy{name, item.table, std::move(fill)};
} catch (const Error&) {
  return std::nullopt;  // a view, say
}

}  // namespace millrace::sql
