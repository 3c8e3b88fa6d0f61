#include "platform/sqlite_types.h"

#include <gmock/gmock.h>

#include <random>

#include "platform/sqlite.h"

namespace millrace::sqlite {
namespace {

TEST(StoredDecimal, IsANumberOnlyIfNoDigitIsLost) {
  EXPECT_EQ(stored_decimal("100"), ValueView::integer(100));
  EXPECT_EQ(stored_decimal("100.00"), ValueView::integer(100));
  EXPECT_EQ(stored_decimal("0.000"), ValueView::integer(0));
  EXPECT_EQ(stored_decimal("-9223372036854775808"), ValueView::integer(INT64_MIN));
  EXPECT_EQ(stored_decimal("-19.990"), ValueView::real(-19.99));
  EXPECT_EQ(stored_decimal("0.30000000000000004"), ValueView::real(0.30000000000000004));
  for (const std::string& text :
       {std::string("9223372036854775809"), std::string("0.10000000000000000001"),
        std::string("NaN"), std::string("-Infinity"), '1' + std::string(400, '0'),
        "0." + std::string(400, '0') + '1'}) {
    EXPECT_EQ(stored_decimal(text), ValueView::text(text)) << text;
  }
}

TEST(StoredDecimal, OfFewDigitsIsTheDoubleThatParsingGives) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100'000; ++i) {
    std::string text = std::to_string(random() % 10'000'000'000'000) + '1';
    text.insert(random() % text.size(), ".");
    if (i % 2 == 0) text.insert(0, "-");
    ASSERT_EQ(stored_decimal(text), ValueView::real(std::stod(text))) << text;
  }
  for (const std::string_view text : {"", "-", ".", "1.2.3", "1-"}) {
    EXPECT_EQ(stored_decimal(text), ValueView::text(text)) << text;
  }
}

TEST(DeclaredType, ReadsBackAsTheSameType) {
  std::vector<ColumnType> types = {
      {TypeKind::kDecimal, 15, 2}, {TypeKind::kDecimal, 38, 10}, {TypeKind::kDecimal, 5, -2}};
  for (int kind = 0; kind <= static_cast<int>(TypeKind::kText); ++kind) {
    types.push_back({static_cast<TypeKind>(kind)});
  }
  for (const ColumnType& type : types) {
    EXPECT_EQ(parse_declared_type(declared_type(type)), type) << declared_type(type);
  }
  EXPECT_EQ(parse_declared_type("varchar(20)"), ColumnType{TypeKind::kText});
  EXPECT_EQ(parse_declared_type(""), std::nullopt);
}

TEST(DeclaredType, MakesSqliteConvertNoValue) {
  const std::vector<std::pair<ColumnType, ValueView>> cases = {
      {{TypeKind::kDecimal}, ValueView::text("0.10000000000000000001")},
      {{TypeKind::kDecimal, 38, 0}, ValueView::text("99999999999999999999999")},
      {{TypeKind::kDecimal, 10, 2}, ValueView::text("19.99")},
      {{TypeKind::kJson}, ValueView::text("1.50")},
      {{TypeKind::kText}, ValueView::text("007")},
      {{TypeKind::kDouble}, ValueView::real(2)},
      {{TypeKind::kDouble}, ValueView::real(NAN)},
      {{TypeKind::kBinary}, ValueView::bytes("12")},
  };
  for (const auto& [type, value] : cases) {
    Connection connection(":memory:", Connection::Mode::kCreate);
    connection.execute("CREATE TABLE t (c " + declared_type(type) + ')');
    const ValueView stored = stored_value(type.kind, value);
    connection.prepare("INSERT INTO t VALUES (?)").with(stored).run();
    Statement select = connection.prepare("SELECT c FROM t");
    ASSERT_TRUE(select.step());
    EXPECT_EQ(select.column(0), stored) << declared_type(type) << ' ' << to_display(value);
  }
}

}  // namespace
}  // namespace millrace::sqlite
