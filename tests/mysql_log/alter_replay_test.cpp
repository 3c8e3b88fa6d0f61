#include <gmock/gmock.h>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/partitions.h"
#include "mysql_log/tables.h"

namespace millrace::mysql_source {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

TableSchema sample() { return table_of("id int, a int, b varchar(9), e enum('x','y')"); }

// Such as "id c<a n=7": c was a, and n is new. A ! in front means a new copy.
std::string outline(const SchemaChange& change) {
  std::size_t i = 0;
  return (change.copy_again.empty() ? "" : "!") +
         join_each(change.origins, " ", [&](const ColumnOrigin& origin) {
           const Column& column = change.schema.columns.at(i++);
           EXPECT_EQ(column.number, i);
           const ValueView value = origin.backfill.view();
           if (origin.was.empty())
             return column.name + '=' + (value.is_null() ? "NULL" : to_display(value));
           return origin.was == column.name ? column.name : column.name + '<' + origin.was;
         });
}

TEST(AlterReplay, TellsWhichColumnBecameWhich) {
  for (const auto& [clauses, expected] :
       Cases{{"ADD n int DEFAULT 7 FIRST, ADD INDEX (a)", "n=7 id a b e"},
             {"ADD COLUMN (m int, n int NOT NULL), ALGORITHM=INSTANT", "id a b e m=NULL n=0"},
             {"CHANGE b label varchar(30), DROP a", "id label<b e"},
             {"RENAME COLUMN a TO b, RENAME COLUMN B TO a", "id b<a a<b e"},
             {"ADD n int AFTER c, CHANGE a c bigint", "id c<a n=NULL b e"},
             {"DROP a, ADD a int DEFAULT -1", "id b e a=-1"},
             {"MODIFY a int AFTER e, MODIFY b text FIRST", "b id e a"},
             {"ADD IF NOT EXISTS a text, DROP IF EXISTS z", "id a b e"},
             {"ENGINE=InnoDB COMMENT 'a, b', FORCE, ALTER a SET DEFAULT 3", "id a b e"},
             {"ADD UNIQUE KEY u (a), DROP INDEX i, ADD CONSTRAINT c CHECK (a > 0)", "id a b e"},
             {"MODIFY id bigint", "id a b e"},
             {"CHANGE b secret int", "!id a secret<b e"},
             {"MODIFY a int NOT NULL", "!id a b e"},
             {"DROP id", "!a b e"},
             {"DROP PRIMARY KEY, ADD PRIMARY KEY (a)", "!id a b e"},
             {"DROP INDEX `PRIMARY`", "!id a b e"},
             {"CONVERT TO CHARACTER SET latin1", "!id a b e"},
             {"RENAME TO u", "!id a b e"},
             {"ENGINE=BLACKHOLE", "!id a b e"},
             {"DROP z", "!"},
             {"ADD a int", "!"},
             {"IMPORT TABLESPACE", "!"},
             {"ADD SYSTEM VERSIONING", "!"}}) {
    EXPECT_EQ(outline(alter(sample(), clauses)), expected) << clauses;
  }
}

TEST(AlterReplay, FillsInOnlyExactDefaults) {
  for (const auto& [definition, expected] :
       Cases{{"bool DEFAULT TRUE", "1"},
             {"int DEFAULT '12'", "12"},
             {"bit(3) DEFAULT b'101'", "5"},
             {"decimal(6,2) DEFAULT -01.5", "-1.50"},
             {"decimal(6,2) NOT NULL", "0.00"},
             {"bigint unsigned DEFAULT 18446744073709551615", "18446744073709551615"},
             {"double DEFAULT 2.5e-1", "0.25"},
             {"char(5) DEFAULT 'it''s '", "it's"},
             {"enum('p','q') NOT NULL", "p"},
             {"set('p','q') DEFAULT 'q,p'", "p,q"},
             {"datetime(3) DEFAULT '2024-02-29'", "2024-02-29 00:00:00"},
             {"binary(2) DEFAULT 'a'", "0x6100"},
             {"timestamp NULL", "NULL"}}) {
    EXPECT_EQ(outline(alter(sample(), "ADD n " + definition)), "id a b e n=" + expected);
  }
  for (const std::string definition :
       {"int DEFAULT 1.5", "int DEFAULT (a + 1)", "int AS (a)", "int AUTO_INCREMENT UNIQUE",
        "serial", "datetime DEFAULT NOW()", "decimal(6,2) DEFAULT 1.005", "timestamp",
        "year DEFAULT 24", "int DEFAULT b", "text(10)", "enum('p') DEFAULT 'P'",
        "char(2) CHARSET latin1 DEFAULT 'é'"}) {
    EXPECT_EQ(outline(alter(sample(), "ADD n " + definition)), "!id a b e n=NULL") << definition;
  }
}

TEST(AlterReplay, TakesMariadbsOwnCommentsOnlyFromIt) {
  const std::string clause = "ADD n int /*M! DEFAULT 5 */";
  EXPECT_EQ(outline(alter(sample(), clause, {.mariadb = true})), "id a b e n=5");
  EXPECT_NE(alter(sample(), clause).copy_again, "");
}

TEST(AlterReplay, FollowsOnlyTypesThatKeepEveryValue) {
  const auto in_place = [](const std::string& from, const std::string& to) {
    return alter(table_of("id int, c " + from), "MODIFY c " + to).copy_again.empty();
  };
  for (const auto& [narrow, wide] : Cases{{"smallint", "mediumint"},
                                          {"int unsigned", "bigint"},
                                          {"varchar(9)", "varchar(300)"},
                                          {"varchar(63)", "tinytext"},
                                          {"varbinary(9)", "blob"},
                                          {"text", "longtext"},
                                          {"decimal(5,2)", "numeric(9,2)"},
                                          {"datetime", "datetime(6)"},
                                          {"int NOT NULL", "int"},
                                          {"enum('a')", "enum('a','b')"},
                                          {"text CHARSET utf8", "text"}}) {
    EXPECT_TRUE(in_place(narrow, wide)) << wide;
    EXPECT_FALSE(in_place(wide, narrow)) << wide;
  }
  for (const auto& [from, to] : Cases{{"int", "bigint unsigned"},
                                      {"binary(2)", "binary(4)"},
                                      {"float", "double"},
                                      {"decimal(5,2)", "decimal(9,3)"},
                                      {"enum('a','b')", "enum('b','a')"},
                                      {"varchar(64)", "tinytext"},
                                      {"datetime", "timestamp NULL"}}) {
    EXPECT_FALSE(in_place(from, to)) << to;
  }
}

TEST(AlterReplay, KeepsTheKeyAndTheDefaultCharacterSet) {
  const TableSchema moved = alter(sample(), "ADD n int FIRST, DEFAULT CHARSET = latin1").schema;
  EXPECT_THAT(moved.key, testing::ElementsAre(1));
  Column expected;
  describe_type({"varchar", "varchar(5)", "latin1", "latin1_swedish_ci"}, expected);
  const TableSchema replayed = alter(moved, "ADD s varchar(5)").schema;
  TableSchema surveyed = replayed;
  surveyed.columns.back().encoding = expected.encoding;
  EXPECT_EQ(outline(compare_schemas(replayed, surveyed)), "n id a b e s");
  EXPECT_EQ(outline(compare_schemas(moved, surveyed)), "!");
}

TEST(AlterReplay, KnowsLeftOutColumnsAndDistrustsFailedStatements) {
  TableSchema schema = sample();
  schema.left_out = {schema.columns[1]};
  schema.columns.erase(schema.columns.begin() + 1);
  EXPECT_EQ(outline(alter(schema, "RENAME COLUMN a TO z")), "id z<a b e");
  const Query failed{.database = "d", .text = "ALTER TABLE t DROP a", .failed = true};
  EXPECT_EQ(outline(replay_alter(schema, failed, effect_of(failed), {})), "!");
}

TableSchema partitioned(std::string_view method, std::string_view expression, const Cases& parts) {
  TableSchema schema = table_of("id int, at datetime");
  TableDetails details = TableDetails::of(schema);
  details.partitioning = describe_partitioning(method, expression);
  for (const auto& [name, values] : parts) {
    schema.partitions.push_back(make_partition(schema.name, name));
    details.partitioning.values[name] = values;
  }
  details.store_in(schema);
  return schema;
}

std::string bounds_of(const std::vector<Partition>& partitions) {
  const auto show = [](const std::optional<Value>& value) {
    return value ? to_display(value->view()) : "";
  };
  return join_each(partitions, " ", [&](const Partition& partition) {
    if (partition.bounds.empty()) return partition.id + '?';
    const Bound& bound = partition.bounds.front();
    return partition.id + ':' + bound.column + '[' +
           (bound.among.empty() ? show(bound.from) + ".." + show(bound.to)
                                : join_each(bound.among, ",", show)) +
           ']';
  });
}

TEST(PartitionReplay, KeepsBoundsRight) {
  const TableSchema schema = partitioned("RANGE", "`id`", {{"p", "10"}, {"q", "20"}});
  for (const auto& [clauses, expected] : Cases{
           {"ADD PARTITION (PARTITION r VALUES LESS THAN MAXVALUE)",
            "p:id[..10] q:id[10..20] r:id[20..]"},
           {"ADD PARTITION (PARTITION r VALUES LESS THAN (20 + 5))", "p:id[..10] q:id[10..20] r?"},
           {"DROP PARTITION P", "q:id[..20]"},
           {"REORGANIZE PARTITION p INTO (PARTITION m VALUES LESS THAN (-5), PARTITION n VALUES "
            "LESS THAN (10))",
            "m:id[..-5] n:id[-5..10] q:id[10..20]"},
           {"RENAME COLUMN id TO k", "p:k[..10] q:k[10..20]"},
           {"ADD n int PARTITION BY HASH (id) PARTITIONS 2", ""},
           {"REMOVE PARTITIONING", ""}}) {
    const SchemaChange change = alter(schema, clauses);
    EXPECT_EQ(change.copy_again + bounds_of(change.schema.partitions), expected) << clauses;
  }
  EXPECT_EQ(bounds_of(alter(schema, "TRUNCATE PARTITION q").emptied), "q:id[10..20]");
  EXPECT_EQ(bounds_of(alter(schema, "EXCHANGE PARTITION p WITH TABLE u").to_copy), "p:id[..10]");
  EXPECT_NE(alter(schema, "DROP PARTITION unknown").copy_again, "");
}

TEST(PartitionReplay, CopiesAgainOnlyIfAListMayLoseValues) {
  const TableSchema schema = partitioned("LIST", "`id`", {{"p", "1,-2"}, {"q", "(1,'a'),(2,'b')"}});
  for (const auto& [clauses, expected] :
       Cases{{"p INTO (PARTITION m VALUES IN (- 2), PARTITION n VALUES IN (7, 1))", "kept"},
             {"p INTO (PARTITION m VALUES IN (1), PARTITION n DEFAULT)", "kept"},
             {"q INTO (PARTITION q VALUES IN ((2, 'b'), (1, 'a')))", "kept"},
             {"p INTO (PARTITION p VALUES IN (1, 2))", "lost"},
             {"q INTO (PARTITION q VALUES IN ((1, 'b'), (2, 'a')))", "lost"},
             {"unknown INTO (PARTITION m VALUES IN (5))", "lost"}}) {
    const SchemaChange change = alter(schema, "REORGANIZE PARTITION " + std::string(clauses));
    EXPECT_EQ(change.copy_again.empty() ? "kept" : "lost", std::string(expected)) << clauses;
  }
}

TEST(PartitionReplay, ReadsDatesAndLists) {
  EXPECT_EQ(bounds_of(partitioned("RANGE", "to_days(`at`)",
                                  {{"p", "739251"}, {"q", "TO_DAYS('2024-02-01')"}})
                          .partitions),
            "p:at[..2024-01-01 00:00:00] q:at[2024-01-01 00:00:00..2024-02-01 00:00:00]");
  EXPECT_EQ(bounds_of(partitioned("RANGE", "year(`at`)", {{"p", "2024"}}).partitions),
            "p:at[..2024-01-01 00:00:00]");
  EXPECT_EQ(bounds_of(partitioned("LIST", "`id`", {{"p", "1,-2"}, {"q", "1 + 2"}}).partitions),
            "p:id[1,-2] q?");
  EXPECT_EQ(bounds_of(partitioned("LIST", "`id`", {{"p", "1,-2"}, {"q", "DEFAULT"}}).partitions),
            "p? q?");
  EXPECT_EQ(bounds_of(partitioned("RANGE", "`id` DIV 2", {{"p", "1"}}).partitions), "p?");
}

}  // namespace
}  // namespace millrace::mysql_source
