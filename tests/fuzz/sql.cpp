#include <array>

#include "fuzz/targets.h"
#include "sql/query.h"
#include "sql/scratch_databases.h"
#include "sql/syntax/parser.h"
#include "sql/syntax/script.h"

namespace millrace::fuzz {
namespace {

// Every table has a trusted count, so that joins are taken apart and reordered.
class Shop final : public EmbeddedStatistics {
 public:
  Shop() {
    databases_.create("shop",
                      "CREATE TABLE t (a INTEGER PRIMARY KEY, b TEXT, c DATE TEXT);"
                      "CREATE TABLE uu (a, d DECIMAL(9,2))");
  }
  StatisticsPtr find(std::string_view /*database*/,
                     std::string_view table) const noexcept override {
    return std::make_shared<TableStatistics>(
        TableStatistics{.confidence = Confidence::kExact, .rows = 1000 * std::ssize(table)});
  }

  sql::Environment environment() const {
    return {{.directory = &databases_, .statistics = this}, sql::Variables("1"), "root", 1, "shop"};
  }

 private:
  sql::ScratchDatabases databases_;
};

void parse_sql(std::string_view input) {
  static const Shop kShop;
  sql::ScriptReader script(input);
  while (const auto statement = script.next()) {
    sql::count_parameters(statement->text);
    const std::string text = sql::with_parameters(statement->text, std::array{Value::text("'\\")});
    sql::parse(text);
    if (sql::is_query(text)) sql::explain_query(text, kShop.environment(), {});
  }
}

constexpr std::string_view kSqlSeeds = R"sql(
    CREATE JOB IF NOT EXISTS j PROPERTIES ("a" = 'b') ON STREAMING COMMENT 'c'
        FROM POSTGRES ('url' = 'x') TO DATABASE c.d ('k' = 'v');
    CREATE JOB j ON STREAMING DO INSERT INTO d.t (a, b)
        SELECT a, upper(b) AS b FROM cdc_stream('type' = 'mysql') WHERE a > 1;
    ALTER JOB j FROM MYSQL ('a' = 'b') TO DATABASE d;
    WAIT FOR JOB j TIMEOUT 5; VERIFY JOB j TABLE s.t REPAIR; DROP JOB IF EXISTS `j` FORCE;
    CREATE TABLE d.t (a INT NOT NULL, b DECIMAL(9,2), PRIMARY KEY (a));
    CREATE UNIQUE INDEX i ON t (a, b);
    CREATE CATALOG c PROPERTIES ('type' = 'jdbc'); REFRESH TABLE c.d.t;
    SHOW TABLES FROM c.d LIKE 'a%'; SET /* c */ NAMES utf8mb4, @@session.autocommit = 1;
    CREATE USER u IDENTIFIED BY 'p'; GRANT ADMIN TO u; KILL QUERY 1; DESC t;
    SELECT t.*, IF(d, ?, x'00'), EXTRACT(YEAR FROM c), @@version FROM t JOIN shop.uu u USING (a)
        WHERE b LIKE 'a\_' AND c BETWEEN '2024' AND '2025' ORDER BY 1 LIMIT 3;
    WITH w (x) AS (VALUES (1))
        SELECT CASE WHEN x IN (SELECT d FROM uu WHERE uu.a = t.a + 1) THEN 1 END
        FROM t, w LEFT JOIN (SELECT d FROM uu) s ON s.d < x OR s.d = x GROUP BY b UNION SELECT 2;
    SELECT count(*) OVER () FROM uu x, (t NATURAL JOIN uu) WHERE x.d = t.b COLLATE NOCASE)sql";

}  // namespace

Target sql_target() {
  Target target{"sql", parse_sql};
  sql::ScriptReader script(kSqlSeeds);
  while (const auto statement = script.next()) target.seeds.emplace_back(statement->text);
  return target;
}

}  // namespace millrace::fuzz
