#include "connectors/mysql/values/values.h"

#include <gmock/gmock.h>

#include "core/text.h"

namespace millrace::mysql_source {
namespace {

using testing::HasSubstr;

std::string unhex(std::string_view hex) {
  std::string bytes;
  for (const std::string_view run : split_unquoted(hex, ' ')) {
    EXPECT_TRUE(append_from_hex(bytes, run)) << run;
  }
  return bytes;
}

ColumnFacts facts_of(const std::string& type, const std::string& charset = "") {
  return {type.substr(0, type.find_first_of("( ")), type, charset, charset + "_bin"};
}

Column column_of(const std::string& type, const std::string& charset = "") {
  Column column;
  EXPECT_EQ(describe_type(facts_of(type, charset), column), "") << type;
  return column;
}

ColumnCodec codec_of(const Column& column) {
  static Charsets charsets([](const std::string& sql) {
    ADD_FAILURE() << "needless query: " << sql;
    return QueryRows();
  });
  return {column, charsets};
}

// `hex` is the type's byte and then its metadata.
LoggedType logged_as(std::string_view hex) {
  const std::string bytes = unhex(hex);
  return read_logged_types(bytes.substr(0, 1), bytes.substr(1)).front();
}

struct Sample {
  std::string type;
  std::string_view logged;
  std::string_view image;
  std::string selected;
  std::string_view value;
  std::string charset{};
};

std::vector<Sample> samples() {
  return {
      {"mediumint", "09", "feffff", "-2", "-2"},
      {"mediumint(8) unsigned zerofill", "09", "feffff", "16777214", "16777214"},
      {"bigint unsigned zerofill", "08", "0000000000000080", "09223372036854775808",
       "9223372036854775808"},
      {"bit(9)", "10 0101", "0101", "257", "257"},
      {"year", "0d", "00", "0000", "0"},
      {"decimal(14,4)", "f6 0e04", "7ef204c72dfb2d", "-1234567890.1234", "-1234567890.1234"},
      {"decimal(4,2) unsigned zerofill", "f6 0402", "8005", "00.05", "0.05"},
      {"float", "04 04", "cdcccc3d", "0.10000000149011612", "0.10000000149011612"},
      {"date", "0a", "000000", "0000-00-00", "0000-00-00"},
      {"time(2)", "13 02", "7fffffff", "-00:00:00.01", "-00:00:00.01"},
      {"time /* mariadb-5.3 */", "0b", "590a80", "-838:59:59", "-838:59:59"},
      {"datetime(3)", "12 03", "99b2d35000 1388", "2024-03-09 21:00:00.500",
       "2024-03-09 21:00:00.5"},
      {"timestamp", "11 00", "7fffffff", "2038-01-19 03:14:07", "2038-01-19 03:14:07"},
      {"char(100)", "fe ee90", "0200 6162", "ab", "ab", "utf8mb4"},
      {"varchar(2)", "0f 0800", "06 00e9d83dde00", "é😀", "é😀", "utf16"},
      {"varchar(2)", "0f 0200", "02 6f6b", "ok", "ok", "latin1"},
      {"binary(3)", "fe fe03", "01 61", {"a\0\0", 3}, "0x610000"},
      {"text /*M!100301 COMPRESSED*/", "8c 02", "0700 8903 4b4c4a0600", "abc", "abc", "utf8mb4"},
      {"enum('a','it''s')", "fe f701", "02", "it's", "it's"},
      {"set('r','w','x')", "fe f801", "05", "r,x", "r,x"},
      {"inet6", "fe fe10", "06 000100000002", "1:0:2::", "1:0:2::"},
      {"json", "f5 04", "00000000", "null", "null"},
      {"json", "f5 04", "09000000 0b 000000000000f03f", "1.0", "1.0"},
      {"json", "f5 04", "0d000000 00 0100 0c00 0b000100 050700 6b", R"({"k": 7})", R"({"k": 7})"},
  };
}

TEST(MySqlValues, AreTheSameByCopyAndByLog) {
  for (const Sample& sample : samples()) {
    SCOPED_TRACE(sample.type);
    Column column = column_of(sample.type, sample.charset);
    const std::string image = unhex(sample.image);
    for (const TypeKind kind : {column.type.kind, TypeKind::kText}) {
      column.type.kind = kind;
      ColumnCodec codec = codec_of(column);
      ByteReader reader(image);
      const Value logged(codec.from_log(logged_as(sample.logged), reader));
      EXPECT_TRUE(reader.empty());
      EXPECT_EQ(to_display(logged.view()), sample.value);
      EXPECT_EQ(codec.from_select(sample.selected), logged.view());
      EXPECT_TRUE(kind != TypeKind::kText || logged.view().kind() == ValueKind::kText);
    }
  }
}

TEST(MySqlValues, DamagedBytesAreReadOrReportedAsABadLog) {
  for (const Sample& sample : samples()) {
    SCOPED_TRACE(sample.type);
    ColumnCodec codec = codec_of(column_of(sample.type, sample.charset));
    const auto is_refused = [&](std::string_view image) {
      try {
        ByteReader reader(image);
        codec.from_log(logged_as(sample.logged), reader);
        return false;
      } catch (const Error& error) {
        EXPECT_EQ(error.reason(), Reason::kBadLog);
        return true;
      }
    };
    const std::string image = unhex(sample.image);
    for (std::size_t at = 0; at < image.size(); ++at) {
      EXPECT_TRUE(is_refused(image.substr(0, at)));
      for (const char byte : {'\x00', '\x02', '\x7f'}) {
        is_refused(std::string(image).replace(at, 1, 1, byte));
      }
    }
  }
}

TEST(MySqlValues, JsonThatContainsItselfIsRefused) {
  const std::string image = unhex("08000000 02 0100 0700 020000");
  ByteReader reader(image);
  EXPECT_THROW(codec_of(column_of("json")).from_log(logged_as("f5 04"), reader), Error);
}

TEST(MySqlValues, PartialJsonKeepsTheServersOrderOfMembers) {
  const std::string document = unhex("0d000000 00 0100 0c00 0b000100 050700 6b");
  const std::string with_stray_bytes =
      unhex("13000000 01 04242e6161 020401 01 03242e7a 020400 0000");
  const std::string whole = unhex("11000000 01 04242e6161 020401 01 03242e7a 020400");
  ColumnCodec codec = codec_of(column_of("json"));
  const auto patch = [&](std::string_view bytes) {
    ByteReader before(document);
    ByteReader diffs(bytes);
    return to_display(codec.from_partial_json(logged_as("f5 04"), before, diffs));
  };
  EXPECT_EQ(patch(whole), R"({"k": 7, "z": null, "aa": true})");
  EXPECT_THROW(patch(with_stray_bytes), Error);
}

TEST(MySqlValues, AnotherWidthDoesNotMatch) {
  EXPECT_FALSE(codec_of(column_of("int")).matches(logged_as("08")));
  EXPECT_FALSE(codec_of(column_of("decimal(5,2)")).matches(logged_as("f6 0503")));
  EXPECT_FALSE(codec_of(column_of("varchar(2)", "utf8mb4")).matches(logged_as("0f 0200")));
}

TEST(MySqlValues, LiteralsFollowTheColumnsOrder) {
  EXPECT_EQ(codec_of(column_of("enum('z','a')")).literal(ValueView::text("a")), "2");
  EXPECT_EQ(codec_of(column_of("set('r','w','x')")).literal(ValueView::text("r,x")), "5");
  EXPECT_EQ(codec_of(column_of("varchar(2)", "latin1")).literal(ValueView::text("'")),
            "CONVERT(_utf8mb4 X'27' USING latin1) COLLATE `latin1_bin`");
  EXPECT_THROW(codec_of(column_of("date")).literal(ValueView::text("' OR 1")), Error);
}

TEST(MySqlValues, DoubtfulLabelsMustComeFromTheServer) {
  EXPECT_EQ(labels_query(facts_of("enum('a')", "utf8mb4"), "t", "c"), "");
  EXPECT_EQ(labels_query(facts_of("enum('?')", "latin1"), "t", "c"), "");
  const ColumnFacts facts = facts_of("enum('a','?')", "utf8mb4");
  EXPECT_NE(labels_query(facts, "t", "c"), "");
  Column column;
  EXPECT_THAT(describe_type(facts, column), HasSubstr("labels"));
  EXPECT_THAT(describe_type(facts, column, {std::vector<std::string>{"2", "2"}}),
              HasSubstr("labels"));
  ASSERT_EQ(describe_type(facts, column, {std::vector<std::string>{"2", "😀"}}), "");
  EXPECT_EQ(codec_of(column).literal(ValueView::text("😀")), "2");
}

TEST(MySqlValues, ObstaclesNameTheirCause) {
  Column column;
  EXPECT_THAT(describe_type(facts_of("time(3) /* mariadb-5.3 */"), column), HasSubstr("FORCE"));
  EXPECT_THAT(ColumnCodec::key_obstacle(column_of("char(1)", "cp932")), HasSubstr("cp932"));
  EXPECT_EQ(ColumnCodec::key_obstacle(column_of("char(1)", "gbk")), "");
}

}  // namespace
}  // namespace millrace::mysql_source
