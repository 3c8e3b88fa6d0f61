#include <gmock/gmock.h>

#include "connectors/postgres/array_json.h"
#include "connectors/postgres/pgoutput.h"
#include "connectors/postgres/row_codec.h"
#include "connectors/postgres/snapshot.h"
#include "connectors/postgres/wal_stream.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

using pgoutput::Field;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class Pgoutput : public testing::Test {
 protected:
  void parse(char type, std::string hex) {
    std::erase(hex, ' ');
    bytes_ = type;
    ASSERT_TRUE(append_from_hex(bytes_, hex));
    pgoutput::parse(bytes_, message_);
  }

  // Also checks that the message is refused if it is cut short at any byte.
  void parse_whole(char type, const std::string& hex) {
    parse(type, hex);
    for (std::size_t size = 0; size < bytes_.size(); ++size) {
      pgoutput::Message cut;
      EXPECT_THAT([&] { pgoutput::parse(bytes_.substr(0, size), cut); },
                  ThrowsMessage<Error>(HasSubstr("ends too early")))
          << type << size;
    }
  }

  std::string bytes_;
  pgoutput::Message message_;
};

TEST_F(Pgoutput, ReadsTheEndsOfATransaction) {
  parse_whole('B', "0000000000000010 00000000000f4240 fffffffe");
  EXPECT_EQ(message_.xid, 0xfffffffe);
  EXPECT_EQ(format_utc(message_.commit_time), "2000-01-01 00:00:01");
  parse('C', "00 0000000000000010 0000000100000020 00000000000f4240");
  EXPECT_EQ(message_.end_lsn, 0x100000020);
  EXPECT_THROW(parse('C', "00 0000000000000010 00000001000000"), Error);
}

TEST_F(Pgoutput, ReadsRelationsAndTruncations) {
  parse_whole('R',
              "00004000 7300 7400 64 0002 01 696400 00000017 ffffffff 00 7600 00000413 0000000e");
  EXPECT_THAT(message_.columns,
              ElementsAre(FieldsAre("id", 23, -1, true), FieldsAre("v", 1043, 14, false)));
  parse_whole('T', "00000002 01 00004000 00004001");
  EXPECT_THAT(message_.relations, ElementsAre(0x4000, 0x4001));
}

TEST_F(Pgoutput, ReadsRowsAndKeepsNothingOfTheLastMessage) {
  const auto text = [](std::string_view value) { return FieldsAre(Field::Kind::kText, value); };
  parse_whole('U', "00004000 4b 0002 74 00000001 31 6e 4e 0002 74 00000002 3232 75");
  EXPECT_THAT(message_.before, ElementsAre(text("1"), FieldsAre(Field::Kind::kNull, "")));
  EXPECT_THAT(message_.after, ElementsAre(text("22"), FieldsAre(Field::Kind::kUnchanged, "")));
  parse_whole('I', "00004000 4e 0001 74 00000000");
  EXPECT_THAT(message_.before, IsEmpty());
  EXPECT_THAT(message_.after, ElementsAre(text("")));
  parse_whole('D', "00004000 4f 0001 74 00000001 33");
  EXPECT_THAT(message_.before, ElementsAre(text("3")));
  EXPECT_THAT(message_.after, IsEmpty());
}

TEST_F(Pgoutput, RefusesWhatItDoesNotKnow) {
  const auto refusal = ThrowsMessage<Error>(HasSubstr("unknown type"));
  EXPECT_THAT([&] { parse('Z', ""); }, refusal);
  EXPECT_THAT([&] { parse('I', "00004000 4e 0001 62 00000000"); }, refusal);
  EXPECT_THAT([&] { parse('D', "00004000 4e 0000"); }, refusal);
}

Shape array_of(Shape element, char delimiter = ',') {
  return {.kind = Shape::Kind::kArray, .delimiter = delimiter, .parts = {std::move(element)}};
}

std::string as_json(std::string_view text, const Shape& shape) {
  std::string json;
  append_array_as_json(json, text, shape);
  return json;
}

TEST(ArrayJson, ConvertsEachKindOfElement) {
  using enum Shape::Kind;
  EXPECT_EQ(as_json("{}", array_of({kInteger})), "[]");
  EXPECT_EQ(as_json("[0:1][1:2]={{1,NULL},{-3,4}}", array_of({kInteger})), "[[1,null],[-3,4]]");
  EXPECT_EQ(as_json("{1e+30,NaN,-Infinity}", array_of({kDouble})), R"([1e+30,"NaN","-Infinity"])");
  EXPECT_EQ(as_json("{t,f}", array_of({kBoolean})), "[true,false]");
  EXPECT_EQ(as_json("{(1,1),(0,0);(2,2),(1,1)}", array_of({kText}, ';')),
            R"x(["(1,1),(0,0)","(2,2),(1,1)"])x");
  EXPECT_EQ(as_json(R"({"2024-03-09 21:00:00+00"})", array_of({kTimestampTz})),
            R"(["2024-03-09T21:00:00+00:00"])");
  const Shape pair{.kind = kComposite, .parts = {{kInteger, ',', "n"}, {kText, ',', "s"}}};
  EXPECT_EQ(as_json(R"x({"(,\"a\"\"b\")"})x", array_of(pair)), R"([{"n":null,"s":"a\"b"}])");
  EXPECT_THROW(as_json(R"({"open)", array_of({kText})), Error);
}

TEST(ArrayJson, TextSurvivesTheWayBack) {
  const Shape shape = array_of({Shape::Kind::kText});
  const std::string json = as_json("{\"NULL\",NULL,\"\",\"a,\\\"}\\\\\",\"\n\x01\"}", shape);
  EXPECT_EQ(json, R"(["NULL",null,"","a,\"}\\","\n\u0001"])");
  EXPECT_EQ(array_from_json(json, shape), "{\"NULL\",null,\"\",\"a,\\\"}\\\\\",\"\n\x01\"}");
}

Key copy_line(std::string_view line) {
  const auto column = [](TypeKind kind, Shape::Kind shape) {
    return Column{.type = {kind}, .encoding = Encoding{.shape = {shape}}.to_string()};
  };
  RowCodec codec({.columns = {column(TypeKind::kInteger, Shape::Kind::kInteger),
                              column(TypeKind::kBinary, Shape::Kind::kBytea),
                              column(TypeKind::kText, Shape::Kind::kText)}});
  RowBatch rows(3);
  codec.append_copy_line(rows, line);
  return rows[0].pick(std::vector<std::size_t>{0, 1, 2});
}

TEST(CopyLine, UndoesEscapesAndTellsNullFromItsSpelling) {
  EXPECT_EQ(copy_line("-1\t\\\\x41ff\ta\\tb\\n\\\\\n"),
            (Key{Value::integer(-1), Value::bytes("A\xff"), Value::text("a\tb\n\\")}));
  EXPECT_EQ(copy_line("\\N\t\\N\t\\\\N\n"), (Key{Value(), Value(), Value::text("\\N")}));
  EXPECT_EQ(copy_line("0\t\\\\x\t\n"), (Key{Value::integer(0), Value::bytes(""), Value::text("")}));
  for (const char* bad : {"1\t\\N\n", "1\t\\N\ta\tb\n", "1\t\\N\ta", "x\t\\N\ta\n", "1\t41\ta\n"}) {
    EXPECT_THROW(copy_line(bad), Error) << bad;
  }
}

TEST(Snapshot, SeesAcrossTheWrapOfTransactionIds) {
  const Snapshot snapshot("4294967290:4294967301:4294967290,4294967299");
  for (const std::uint32_t xid : {4294967289U, 4294967295U, 4U})
    EXPECT_TRUE(snapshot.sees(xid)) << xid;
  for (const std::uint32_t xid : {4294967290U, 3U, 5U, 1000U})
    EXPECT_FALSE(snapshot.sees(xid)) << xid;
  EXPECT_FALSE(Snapshot("4294967295:4294967295:").sees(3));
  EXPECT_THROW(Snapshot("12"), Error);
}

TEST(Standby, MayBePickedByItsNameOrAStar) {
  for (const char* setting : {"*", "a, Millrace", "ANY 1 (a,*)", R"(FIRST 2 ("millrace", b))"}) {
    EXPECT_TRUE(may_pick_standby(setting, "millrace")) << setting;
  }
  for (const char* setting : {"", "a, b", "ANY 1 (millrace2)"}) {
    EXPECT_FALSE(may_pick_standby(setting, "millrace")) << setting;
  }
}

}  // namespace
}  // namespace millrace::postgres
