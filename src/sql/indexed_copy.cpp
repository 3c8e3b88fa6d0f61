#include "sql/indexed_copy.h"

#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "sql/affinity.h"
#include "sql/comparisons.h"
#include "sql/sandbox.h"

namespace millrace::sql {
namespace {

struct Declaration {
  std::string type;
  std::string collation;
};

// Nothing unless it is a column of an embedded table.
std::optional<Declaration> declaration_of(sqlite::Connection& connection, const JoinScope& scope,
                                          ColumnId id) {
  const FromItem& item = scope.select().items[id.table];
  const char* type = nullptr;
  const char* collation = nullptr;
  if (item.schema.empty() || scope.relations()[id.table].remote ||
      sqlite3_table_column_metadata(connection.handle(), item.schema.c_str(), item.table.c_str(),
                                    scope.column(id).name.c_str(), &type, &collation, nullptr,
                                    nullptr, nullptr) != SQLITE_OK) {
    return std::nullopt;
  }
  return Declaration{type == nullptr ? "" : type, collation};
}

// The expressions over one table that conditions compare with something else.
class ComparedTerms {
 public:
  // Each as an index would spell it, and how the query must change to use that.
  using Terms = std::map<std::string, std::vector<IndexedCopy::Conversion>>;

  ComparedTerms(sqlite::Connection& connection, const JoinScope& scope, std::size_t table)
      : connection_(connection), scope_(scope), tokens_(scope.tokens()), table_(table) {
    for (const TokenRange term : scope.terms()) add_condition(term);
  }

  // An index for a constant would distract SQLite, which knows no statistics, from a better one.
  const Terms& worth_indexing() const {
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
    const std::vector<Comparison> comparisons = comparisons_of(tokens_, term);
    for (const Comparison& comparison : comparisons) {
      const bool stands_alone = comparisons.size() == 1 && !comparison.is_list;
      add_side(comparison, stands_alone);
      if (const auto mirrored = comparison.mirrored()) add_side(*mirrored, stands_alone);
    }
  }

  void add_side(const Comparison& side, bool stands_alone) {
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
    if (stands_alone && side.right.size() == 1 && add_converted(side.left, side.right.front()))
      return;
    (has_column ? with_columns_ : with_constants_).try_emplace(unqualified(side.left));
  }

  bool add_converted(TokenRange expression, TokenRange other) {
    const std::optional<ColumnId> id = scope_.column_at(other);
    const auto column = id ? declaration_of(connection_, scope_, *id) : std::nullopt;
    const std::string_view function = column ? conversion_for(column->type) : "";
    if (function.empty() || !is_plain_value(expression)) return false;
    with_columns_[fmt::format("{}({}) COLLATE {}", function, unqualified(expression),
                              quote(column->collation))]
        .push_back({function, expression, other});
    return true;
  }

  // Whether it surely has neither an affinity nor a collation of its own.
  bool is_plain_value(TokenRange expression) const {
    // In `a > b = 0` it is `a > b` that is compared, so `b = 0` is no operand.
    if (!comparisons_of(tokens_, expression).empty() ||
        tokens_.find(expression, {"NOT", "LIKE", "GLOB", "REGEXP", "MATCH"}) < expression.end) {
      return false;
    }
    const TokenRange bare = tokens_.unwrapped(expression);
    for (std::size_t at = bare.begin; at < bare.end; ++at) {
      if (tokens_[at].is("COLLATE")) return false;
    }
    return !tokens_.is_column_name(bare) && !tokens_.is_any(bare.begin, {"+", "CAST"});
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

  sqlite::Connection& connection_;
  const JoinScope& scope_;
  const QueryTokens& tokens_;
  std::size_t table_;
  Terms with_columns_;
  Terms with_constants_;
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

// With the same affinities and collations, so that every comparison keeps its meaning.
std::optional<std::string> columns_like(sqlite::Connection& connection, const JoinScope& scope,
                                        std::size_t table) {
  std::vector<std::string> definitions;
  for (ColumnId id{table}; id.column < scope.relations()[table].columns.size(); ++id.column) {
    const std::optional<Declaration> declared = declaration_of(connection, scope, id);
    if (!declared) return std::nullopt;
    definitions.push_back(fmt::format("{} {} COLLATE {}", quote(scope.column(id).name),
                                      declared->type, quote(declared->collation)));
  }
  return join(definitions);
}

bool succeeds(sqlite::Connection& connection, const std::string& sql) {
  return sqlite3_exec(connection.handle(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
}

}  // namespace

std::optional<IndexedCopy> make_indexed_copy(sqlite::Connection& connection, const JoinScope& scope,
                                             std::size_t table, std::size_t number) try {
  const FromItem& item = scope.select().items[table];
  const ComparedTerms compared(connection, scope, table);
  const std::optional<std::string> definitions = columns_like(connection, scope, table);
  if (!definitions || compared.worth_indexing().empty() || collates_a_list(scope))
    return std::nullopt;

  const OwnStatements allowed(connection);
  IndexedCopy copy{fmt::format("_millrace_copy_{}", number), item.table};
  connection.execute(fmt::format("CREATE TEMP TABLE {} ({})", copy.name, *definitions));
  const std::set<std::string> mentioned = names_in(scope.tokens());
  const std::string columns = join(columns_to_copy(scope, table, mentioned));
  std::string row_ids;
  for (const char* alias : {"rowid", "oid", "_rowid_"}) {
    if (mentioned.contains(alias)) row_ids += fmt::format("{}, ", alias);
  }
  // The empty indexes let SQLite plan. Sorting fills them faster than the inserts would.
  Preparation& fill = copy.fill;
  fill.required = fmt::format("INSERT INTO temp.{0} ({1}{2}) SELECT {1}{2} FROM {3}.{4};",
                              copy.name, row_ids, columns, quote(item.schema), quote(item.table));
  connection.prepare(fill.required);
  for (const auto& [term, conversions] : compared.worth_indexing()) {
    const std::string index = fmt::format("temp.{}_{}", copy.name, fill.indexes.size());
    const std::string create =
        fmt::format("CREATE INDEX {} ON {} ({}, {})", index, copy.name, term, columns);
    // It fails for an expression with a parameter, a subquery or a function that may vary.
    if (!succeeds(connection, create)) continue;
    fill.required.insert(0, fmt::format("DROP INDEX {};", index));
    fill.indexes.push_back(create);
    copy.conversions.insert(copy.conversions.end(), conversions.begin(), conversions.end());
  }
  if (fill.indexes.empty()) return std::nullopt;
  return copy;
} catch (const Error&) {
  return std::nullopt;  // the query is right without it
}

}  // namespace millrace::sql
