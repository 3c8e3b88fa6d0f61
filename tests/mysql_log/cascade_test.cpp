#include <gmock/gmock.h>

#include "connectors/mysql/change_decoder.h"
#include "core/byte_writer.h"
#include "mysql_log/tables.h"

namespace millrace::mysql_source {
namespace {

using namespace std::string_literals;

// d.g cascades to d.p, and d.p to d.c.
class Cascades : public testing::Test {
 protected:
  Cascades() {
    const TableSchema top = table_of("id int", "g");
    middle_ = with_parent(table_of("id int, up int", "p"), top);
    child_ = with_parent(table_of("id int, up int", "c"), middle_);
    decoder_.follow({.id = 1, .schema = child_});
  }

  static TableSchema with_parent(const TableSchema& schema, const TableSchema& parent) {
    return alter(schema,
                 "ADD CONSTRAINT f FOREIGN KEY (up) REFERENCES " + parent.name.table +
                     " (ID) ON DELETE CASCADE ON UPDATE SET NULL",
                 {.find = [&](const TableName&) { return &parent; }})
        .schema;
  }

  // The events for a change to a table of INT columns, given its images.
  std::string events(char table, EventType type, const std::vector<std::vector<int>>& images) {
    const std::size_t width = images.front().size();
    const std::string heading = table + "\0\0\0\0\0\0\0"s;
    const auto count = static_cast<char>(width);
    spool_.clear();
    spool_.append(EventType::kTableMap,
                  heading + "\1d\0\1"s + table + '\0' + count + std::string(width, '\3') + "\0\0"s);
    std::string rows = heading + count + std::string(images.size(), '\xff');
    for (const std::vector<int>& image : images) {
      rows += '\0';
      for (const int value : image) append_little_endian(rows, value, 4);
    }
    spool_.append(type, rows);
    std::string seen;
    while (const std::optional<LogEvent> event = decoder_.next()) {
      if (event->table != 1) continue;
      if (event->kind != LogEvent::Kind::kCascade) return "copy";
      EXPECT_TRUE(event->before[0].is_absent());
      seen +=
          to_display(event->before[1]) + (event->after ? '>' + to_display(event->after[1]) : "");
    }
    return seen;
  }

  std::optional<SchemaChange> after(const std::string& statement) const {
    const Query query{"d", statement};
    return replay_on_ancestors(child_, query, effect_of(query), {});
  }

  Spool spool_{testing::TempDir()};
  Charsets charsets_{{}};
  ChangeDecoder decoder_{spool_, charsets_, {}};
  TableSchema middle_;
  TableSchema child_;
};

TEST_F(Cascades, ComeFromAParentThatIsNotFollowed) {
  EXPECT_EQ(events('p', EventType::kDeleteRowsV1, {{7, 1}}), "7");
  EXPECT_EQ(events('p', EventType::kUpdateRowsV1, {{7, 1}, {8, 1}}), "7>8");
  EXPECT_EQ(events('p', EventType::kUpdateRowsV1, {{7, 1}, {7, 2}}), "");
  EXPECT_EQ(events('p', EventType::kDeleteRowsV1, {{7, 1, 0}}), "copy");
}

TEST_F(Cascades, ThroughATableThatIsNotFollowedCostACopy) {
  EXPECT_EQ(events('g', EventType::kDeleteRowsV1, {{1}}), "copy");
  EXPECT_EQ(events('g', EventType::kUpdateRowsV1, {{1}, {2}}), "");
  decoder_.follow({.id = 2, .schema = middle_});
  EXPECT_EQ(events('g', EventType::kDeleteRowsV1, {{1}}), "");
}

TEST_F(Cascades, FollowRenames) {
  using testing::ElementsAre;
  EXPECT_THAT(after("RENAME TABLE p TO q").value().schema.cascades,
              ElementsAre(Cascade{{"up"}, {"d", "q"}, {"id"}, true, true}));
  EXPECT_THAT(
      after("ALTER TABLE p CHANGE id k int, ADD n int AS (1) FIRST").value().schema.cascades,
      ElementsAre(Cascade{{"up"}, {"d", "p"}, {"k"}, true, true}));
  EXPECT_THAT(alter(child_, "RENAME COLUMN up TO u").schema.cascades.at(0).columns,
              ElementsAre("u"));
  EXPECT_THAT(alter(child_, "DROP FOREIGN KEY f").schema.cascades, ElementsAre());
  EXPECT_FALSE(after("ALTER TABLE p ADD INDEX (up)"));
  EXPECT_NE(after("DROP TABLE g").value().copy_again, "");
}

TEST(ForeignKeys, CountOnlyIfTheyAct) {
  const std::vector<ForeignKey> keys = foreign_keys_in(
      "CREATE TABLE `c` (`a` int COMMENT 'CONSTRAINT', CONSTRAINT `x` FOREIGN KEY (`a`) REFERENCES "
      "`p` (`id`) "
      "ON DELETE NO ACTION, CONSTRAINT `y` FOREIGN KEY (`a`, `b`) REFERENCES `o`.`P` (`i`, `j`) ON "
      "UPDATE CASCADE)",
      {"d", "c"}, true);
  EXPECT_THAT(keys, testing::ElementsAre(ForeignKey{"y",
                                                    {"d", "c"},
                                                    {"a", "b"},
                                                    {"o", "p"},
                                                    {"i", "j"},
                                                    ForeignKey::Action::kNone,
                                                    ForeignKey::Action::kCascade}));
}

}  // namespace
}  // namespace millrace::mysql_source
