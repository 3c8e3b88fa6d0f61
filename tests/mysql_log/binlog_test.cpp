#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "connectors/mysql/binlog/rows_event.h"
#include "connectors/mysql/binlog/spool.h"
#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/snapshot.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

TEST(Names, MayFoldAlikeOnlyByLettersBeyondAscii) {
  EXPECT_TRUE(may_fold_alike("Заказы_A", "заказы_a"));
  EXPECT_TRUE(may_fold_alike("İller", "iller"));
  EXPECT_FALSE(may_fold_alike("заказы", "orders"));
  EXPECT_FALSE(may_fold_alike("заказы", "заказ"));
  EXPECT_TRUE(may_fold_alike("café", "cafe", /*without_accents=*/true));
}

TEST(StatementOutline, NamesWhatIsTouched) {
  using enum StatementEffect::Kind;
  for (const auto& [text, kind, names] :
       std::vector<std::tuple<std::string, StatementEffect::Kind, std::string>>{
           {"/* why */ truncate `a``b`", kTruncate, "d.a`b"},
           {"/*!40000 ALTER TABLE o.t DISABLE KEYS */", kAlter, "o.t"},
           {"ALTER TABLE t RENAME COLUMN a TO b, RENAME TO u", kAlter, "d.t d.u"},
           {"ALTER TABLE t EXCHANGE PARTITION p WITH TABLE u", kAlter, "d.t d.u"},
           {"ALTER IGNORE TABLE t ADD UNIQUE (a)", kReplace, "d.t"},
           {"RENAME TABLE t TO old, ghost TO t", kReplace, "d.t d.old d.ghost d.t"},
           {"DROP TABLE IF EXISTS a, o.b", kReplace, "d.a o.b"},
           {"TRUNCATE .t", kTruncate, "d.t"},
           {"ALTER IGNORE ONLINE TABLE t DROP v", kReplace, "d.t"},
           {"REPAIR TABLES t, u", kReplace, "d.t d.u"},
           {"ALTER TABLE t RENAME = u", kAlter, "d.t d.u"},
           {"CREATE OR REPLACE UNIQUE INDEX i ON t (a)", kIndex, "d.t"},
           {"DROP DATABASE o", kReplace, "o"},
           {"CREATE UNIQUE INDEX i ON t (a)", kIndex, "d.t"},
           {"INSERT INTO o.t VALUES (1)", kWrite, "o"},
           {"DROP TEMPORARY TABLE t", kNone, ""},
           {"CREATE TABLE t (a int)", kNone, ""}}) {
    const Query query{"d", text};
    const StatementEffect effect = effect_of(query);
    EXPECT_EQ(effect.kind, kind) << text;
    EXPECT_EQ(
        join_each(effect.tables, " ", std::mem_fn(&TableName::qualified)) + join(effect.databases),
        names);
  }
}

const std::string kOrigin = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

GtidSet gtids(const std::string& text) { return GtidSet::parse(text).value(); }

TEST(Gtids, JoinCompareAndEncode) {
  const GtidSet set = gtids(kOrigin + ":4-5:1-3:9");
  EXPECT_EQ(set.to_string(), kOrigin + ":1-5:9");
  EXPECT_TRUE(set.contains(gtids(kOrigin + ":2-4:9")));
  EXPECT_FALSE(set.contains(gtids(kOrigin + ":5-6")));
  EXPECT_EQ(decode_gtids(encode_gtids(set)), set);
  EXPECT_TRUE(gtids("0-1-9,1-2-3").contains(gtids("0-2-8")));
  EXPECT_FALSE(gtids("0-1-9").contains(gtids("0-2-9")));
  for (const std::string& bad : {kOrigin + ":0", kOrigin + ":3-2", std::string("0-1")}) {
    EXPECT_FALSE(GtidSet::parse(bad)) << bad;
  }
}

TEST(Snapshot, GoesByPlaceOnItsServerAndByGtidOnAnother) {
  const std::string snapshot = snapshot_at(
      {.server = "a", .offset = 500, .file = "bin.000002", .gtids = gtids(kOrigin + ":1-5,0-1-9")});
  EXPECT_TRUE(snapshot_saw(snapshot, {}, {.server = "a", .offset = 500, .file = "bin.000002"}));
  EXPECT_FALSE(snapshot_saw(snapshot, {}, {.server = "a", .offset = 4, .file = "bin.000003"}));
  EXPECT_TRUE(snapshot_saw(snapshot, {.origin = kOrigin, .number = 5}, {.server = "b"}));
  EXPECT_FALSE(snapshot_saw(snapshot, {.origin = kOrigin, .number = 6}, {.server = "b"}));
  EXPECT_TRUE(snapshot_saw(snapshot, {.number = 9, .mariadb = true}, {.server = "b"}));
  EXPECT_FALSE(snapshot_saw(snapshot, {.number = 10, .mariadb = true}, {.server = "b"}));
}

TEST(Spooling, RollsBackAndKeepsInMemoryAndOnDisk) {
  const std::filesystem::path folder = testing::TempDir() + "spool-" + std::to_string(::getpid());
  for (const std::size_t size : {std::size_t{10}, std::size_t{5} << 20U}) {
    Spool spool(folder);
    const std::string body(size, 'k');
    spool.append(EventType::kTableMap, body);
    const std::uint64_t savepoint = spool.size();
    spool.append(EventType::kWriteRows, std::string(size, 'u'));
    spool.truncate(savepoint);
    spool.append(EventType::kQuery, "last");
    Spool later(folder);
    ASSERT_TRUE(later.load(spool.keep()));
    EXPECT_TRUE(later.next().value().body == body);
    EXPECT_EQ(later.next().value().body, "last");
    EXPECT_FALSE(later.next());
    EXPECT_FALSE(later.load("missing"));
  }
  std::filesystem::remove_all(folder);
}

TEST(Spooling, OpensTheFirstFormat) {
  using namespace std::string_literals;
  const std::string name = "xa-" + std::to_string(::getpid());
  std::ofstream(testing::TempDir() + name)
      << "millrace spool 1\n\x02\x01\0\0\0\x43\xbe\xb7\xe8"s + "a";
  Spool spool(testing::TempDir());
  ASSERT_TRUE(spool.load(name));
  EXPECT_EQ(spool.next().value().body, "a");
  std::filesystem::remove(testing::TempDir() + name);
}

TEST(Spooling, WithheldValuesBecomeNull) {
  using namespace std::string_literals;
  const std::vector<LoggedType> three_ints(3, {.type = 3});
  // The images after the update lack the first column.
  const std::string heading = "\1\0\0\0\0\0\0\0\3\7\6"s;
  const std::string update = heading + "\0key1old!keep\0new!KEEP"s + "\4key2old?\1KEPT";
  RowsEvent rows;
  rows.open(EventType::kUpdateRowsV1, update, three_ints);
  std::string copy;
  EXPECT_EQ(rows.copy_without("\0\1\0"s, copy), EventType::kUpdateRowsV1);
  EXPECT_EQ(copy, heading + "\2key1keep\1KEEP" + "\6key2\1KEPT");
}

}  // namespace
}  // namespace millrace::mysql_source
