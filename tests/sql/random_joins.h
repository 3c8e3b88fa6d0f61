#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/text.h"
#include "platform/sqlite.h"

namespace millrace::sql {

// Small tables, and valid queries that join them in every way that can be written.
class RandomJoins {
 public:
  struct Query {
    std::string text;
    std::vector<Value> parameters;
    bool is_sorted = false;
  };

  explicit RandomJoins(std::uint64_t seed) : random_(seed) {}

  static std::vector<std::string> table_names() { return {"a", "b", "c", "e"}; }

  // Columns of one name differ in affinity and collation, so it matters which one USING keeps.
  std::string tables() {
    std::string sql = R"(
        CREATE TABLE a (id INTEGER PRIMARY KEY, k INTEGER, t TEXT COLLATE NOCASE, va INTEGER);
        CREATE TABLE b (id INTEGER, t TEXT, k REAL, vb INTEGER, PRIMARY KEY (id, k));
        CREATE TABLE c (k TEXT, vc INTEGER, t TEXT, id INTEGER);
        CREATE TABLE e (id INTEGER PRIMARY KEY, ve INTEGER, k INTEGER, t TEXT);
        CREATE INDEX by_k ON e (k);)";
    for (const std::string& table : table_names()) {
      for (int id = 0; id < 5; ++id) {
        sql +=
            fmt::format("INSERT INTO {0} (id, k, t, v{0}) VALUES ({1}, {2}, {3}, {4});", table, id,
                        pick({"0", "1", "1", "2", "NULL"}), pick({"'x'", "'X'", "'y'"}), below(4));
      }
    }
    return sql;
  }

  std::int64_t size() { return std::int64_t{1} << below(24); }

  Query query() {
    Query query{"WITH w AS (SELECT * FROM b WHERE vb < 3) "};
    switch (below(7)) {
      case 0: query.text += "SELECT * FROM (" + select(false) + ") v"; break;
      case 1: query.text += select(true) + " UNION ALL " + select(true); break;
      case 2:
        query.text += "SELECT id, (SELECT count(*) FROM (" + select(false) + ")) FROM a";
        break;
      case 3: query.text += "SELECT * FROM e WHERE ve IN (" + select(true) + ')'; break;
      case 4:
        query.text += select(true) + " ORDER BY 1 DESC LIMIT ? + 2";
        query.is_sorted = true;
        break;
      default: query.text += select(false);
    }
    for (auto left = std::ranges::count(query.text, '?'); left > 0; --left) {
      query.parameters.push_back(Value::integer(static_cast<std::int64_t>(below(4))));
    }
    return query;
  }

  // By SQLite alone.
  static std::size_t count_rows(sqlite::Connection& connection, const Query& query) {
    sqlite::Statement statement = connection.prepare(query.text);
    for (int i = 0; i < std::ssize(query.parameters); ++i)
      statement.bind(i + 1, query.parameters[i].view());
    std::size_t rows = 0;
    while (statement.step()) ++rows;
    return rows;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }
  std::string column() { return pick(names_) + '.' + pick({"id", "k"}); }

  std::string filter() {
    const std::vector<std::string> shapes = {
        "{0} <= ?",
        "{0} = 1",
        "{0} IN (1, ?, 2)",
        "{0} BETWEEN ? - 2 AND 3",
        "({0} = ? OR {1} = 1)",
        "{0} IS NOT NULL",
        "{0} <> ? -- note\n",
        "{0} + 1 >= {1}",
        "{0} IS DISTINCT FROM ?",
        "CASE WHEN {0} = 1 AND ? THEN 0 ELSE 1 END",
        "{0} < (SELECT count(*) FROM b p WHERE p.k <= {1})",
        "EXISTS (SELECT 1 FROM a p, e q WHERE p.k = q.id AND q.k = {0})"};
    return fmt::format(fmt::runtime(pick(shapes)), column(), column());
  }

  std::string item() {
    const std::string table = pick({"a", "b", "c", "e", "w", "(SELECT id, k, t, ve + 1 FROM e)",
                                    "(SELECT DISTINCT id, k, t FROM c)"});
    const bool needs_alias = table.size() > 1 || std::ranges::count(names_, table) != 0;
    names_.push_back(needs_alias || below(3) == 0 ? fmt::format("t{}", names_.size()) : table);
    return names_.back() == table ? table : table + pick({" ", " AS "}) + names_.back();
  }

  // `shared` keeps the columns that every join so far has shared, which may go unqualified.
  std::string joined_item(std::vector<std::string>& shared, std::vector<std::string>& where) {
    const std::string earlier = column();
    const std::string table = item();
    const std::string equality = names_.back() + '.' + pick({"id", "k"}) +
                                 pick({" = ", " = ", " = ", " > ", " + 1 = ", " || '' <= "}) +
                                 earlier;
    const std::size_t kind = below(12);
    if (kind == 0) return " NATURAL JOIN " + table;
    if (kind <= 4) {
      const std::string name = pick({"k", "k", "t"});
      std::erase_if(shared, [&](const std::string& other) { return other != name; });
      return " JOIN " + table + " USING (" + name + ')';
    }
    shared.clear();
    if (kind <= 6) {
      where.push_back(equality);
      return ", " + table;
    }
    const std::string joiner =
        kind == 7 ? pick({" LEFT JOIN ", " CROSS JOIN "}) : pick({" JOIN ", " INNER JOIN "});
    return joiner + table + " ON " + equality + (below(3) == 0 ? " AND " + filter() : "");
  }

  std::string select(bool is_one_number) {
    names_.clear();
    std::vector<std::string> shared = {"k", "t"};
    std::vector<std::string> where;
    std::string from = item();
    for (std::size_t joins = 1 + below(3); joins > 0; --joins) {
      from += joined_item(shared, where);
      if (below(8) == 0) from = fmt::format("({})", from);
    }
    if (below(2) == 0) where.push_back(filter());
    const std::string bare = shared.empty() ? column() : pick(shared);
    if (below(3) == 0) where.push_back(bare + " IS NOT 2");
    std::string results = pick(names_) + ".id + ?";
    if (!is_one_number) {
      results = join_each(std::vector<int>(1 + below(3)), ", ", [&](int) {
        return pick({"*", pick(names_) + ".*", bare, "typeof(" + bare + ") || ?", column() + " x",
                     results});
      });
    }
    return "SELECT " + results + " FROM " + from +
           (where.empty() ? "" : " WHERE " + join(where, " AND "));
  }

  std::mt19937_64 random_;
  std::vector<std::string> names_;  // of the current SELECT's tables
};

}  // namespace millrace::sql
