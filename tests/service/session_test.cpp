#include "service/engine/session.h"

#include <gmock/gmock.h>

#include "platform/sqlite.h"
#include "sql/results.h"
#include "support/machine.h"

namespace millrace {
namespace {

using sql::is_refused;

class Sessions : public testing::Test {
 protected:
  std::string ask(std::string_view text, std::span<const Value> parameters = {}) {
    sql::CollectedResult result;
    session_->execute(text, parameters, result, {});
    return result.text();
  }
  auto asking(std::string text) {
    return [this, text = std::move(text)] { ask(text); };
  }

  harness::ScratchFolder scratch_;
  DataFolder folder_{scratch_ / "data"};
  std::unique_ptr<sql::Session> session_ = open_session(folder_, {1, "root", "1.2"});
};

TEST_F(Sessions, ManageDatabases) {
  ask("CREATE DATABASE ?", std::vector{Value::text("shop")});
  ask("CREATE DATABASE internal.stock");
  EXPECT_EQ(ask("SHOW DATABASES"), "shop; stock");
  EXPECT_EQ(ask("SHOW DATABASES LIKE 'SH%'"), "shop");
  ask("USE SHOP");
  EXPECT_EQ(ask("SELECT database()"), "shop");
  ask("DROP DATABASE shop");
  EXPECT_EQ(ask("SELECT database()"), "NULL");
  EXPECT_THAT(asking("USE shop"), is_refused(Reason::kNotFound, "'shop'"));
  EXPECT_THAT(asking("USE lake.stock"), is_refused(Reason::kNotFound, "catalog"));
  EXPECT_THAT(asking("CREATE DATABASE information_schema"),
              is_refused(Reason::kReadOnly, "system"));
}

TEST_F(Sessions, DescribeTables) {
  ask("CREATE DATABASE shop");
  sqlite::Connection(*folder_.databases().find("shop"), sqlite::Connection::Mode::kReadWrite)
      .execute("CREATE TABLE t (a TEXT, b INTEGER, c DATE TEXT, _millrace_x, PRIMARY KEY (b, a))");
  EXPECT_EQ(ask("SHOW FULL TABLES FROM shop WHERE Table_type <> 'VIEW'"), "t|BASE TABLE");
  EXPECT_THAT(ask("SHOW TABLE STATUS FROM shop LIKE 't'"),
              testing::MatchesRegex("t(.NULL){13}.utf8mb4_bin.NULL.."));
  EXPECT_EQ(ask("DESC shop.T"), "a|text|NO|PRI|NULL|; b|bigint|NO|PRI|NULL|; c|date|YES||NULL|");
  EXPECT_EQ(ask("SHOW CREATE TABLE shop.t"),
            "t|CREATE TABLE `t` (\n  `a` text NOT NULL,\n  `b` bigint NOT NULL,\n  `c` date,\n"
            "  PRIMARY KEY (`b`,`a`)\n)");
  EXPECT_THAT(asking("DESC shop.u"), is_refused(Reason::kNotFound, "shop.u"));
}

TEST_F(Sessions, DescribeIndexes) {
  ask("CREATE DATABASE shop");
  sqlite::Connection(*folder_.databases().find("shop"), sqlite::Connection::Mode::kReadWrite)
      .execute(R"(CREATE TABLE t (a TEXT, b TEXT);
                  CREATE UNIQUE INDEX u ON t (a); CREATE INDEX i ON t (b DESC, a);
                  CREATE INDEX _millrace_key_1 ON t (b); CREATE INDEX computed ON t (lower(a));
                  CREATE UNIQUE INDEX partial ON t (b) WHERE b > '')");
  EXPECT_EQ(ask("DESC shop.t"), "a|text|YES|UNI|NULL|; b|text|YES|MUL|NULL|");
  EXPECT_EQ(ask("SHOW CREATE TABLE shop.t"),
            "t|CREATE TABLE `t` (\n  `a` text,\n  `b` text,\n  KEY `i` (`b` DESC,`a`),\n"
            "  UNIQUE KEY `u` (`a`)\n)");
  EXPECT_EQ(ask("SHOW KEYS FROM t FROM shop WHERE Non_unique = 0"),
            "t|0|u|1|a|A|NULL|NULL|NULL|YES|BTREE||");
  EXPECT_EQ(ask("SELECT constraint_name, constraint_type, column_name "
                "FROM information_schema.table_constraints "
                "NATURAL JOIN information_schema.key_column_usage WHERE table_schema = 'shop'"),
            "u|UNIQUE|a");
  EXPECT_EQ(ask("SELECT information_schema.tables.table_name FROM information_schema.tables "
                "WHERE table_schema = 'shop'"),
            "t");
}

TEST_F(Sessions, SetAllVariablesOrNone) {
  ask("SET query_timeout = 2 * 3, autocommit = OFF, sql_mode = CONCAT(@@sql_mode, ',X')");
  EXPECT_FALSE(session_->autocommit());
  EXPECT_THAT(asking("SET query_timeout = 7, autocommit = 5"),
              is_refused(Reason::kInvalid, "ON or OFF"));
  EXPECT_EQ(ask(R"(SHOW VARIABLES LIKE 'query\_t%')"), "query_timeout|6");
  EXPECT_EQ(ask("SHOW COLLATION WHERE Charset = 'utf8mb4'"), "utf8mb4_bin|utf8mb4|46|Yes|Yes|1");
  EXPECT_EQ(ask("SHOW CHARSET LIKE 'utf8%'"), "utf8mb4|UTF-8 Unicode|utf8mb4_bin|4");
  EXPECT_EQ(ask("SHOW ENGINES"), "SQLite|DEFAULT|The embedded store|NO|NO|NO");
  EXPECT_EQ(ask("SHOW SESSION STATUS LIKE 'Ssl_cipher'"), "");
  ask("SET net_write_timeout = 5");
  EXPECT_EQ(session_->write_timeout(), std::chrono::seconds(5));
  session_->reset();
  EXPECT_EQ(ask("SELECT @@query_timeout"), "300");
}

TEST_F(Sessions, KeepWarningsUntilTheNextStatement) {
  ask("SET time_zone = '+02:00'");
  EXPECT_EQ(session_->warning_count(), 1);
  for (int look = 0; look < 2; ++look) {
    EXPECT_EQ(ask("SHOW WARNINGS"),
              "Warning|1105|time_zone cannot be changed, and stays '+00:00'.");
  }
  ask("COMMIT");
  EXPECT_EQ(ask("SHOW WARNINGS"), "");
}

TEST_F(Sessions, ReachTheJobs) {
  EXPECT_EQ(ask("SHOW JOBS"), "");
  EXPECT_EQ(ask("SELECT count(*) FROM tasks(), job_tables(), __internal_schema.streaming_job_meta"),
            "0");
  EXPECT_EQ(ask("DROP JOB IF EXISTS absent"), "");
  for (const std::string verb : {"PAUSE", "RESUME", "DROP", "WAIT FOR", "SHOW", "SHOW CREATE"}) {
    EXPECT_THAT(asking(verb + " JOB absent"), is_refused(Reason::kNotFound, "absent")) << verb;
  }
}

}  // namespace
}  // namespace millrace
