#include "core/row_batch.h"

#include <gtest/gtest.h>

namespace millrace {
namespace {

// SQLite would take a null address for NULL.
TEST(RowBatch, AnEmptyStringHasAnAddress) {
  RowBatch rows;
  rows.append(ValueView::text({}));
  EXPECT_NE(rows.at(0, 0).as_string().data(), nullptr);
  EXPECT_NE(RowBatch(rows).at(0, 0).as_string().data(), nullptr);
}

TEST(RowBatch, KeepsItsValuesAsItGrowsAndApartFromItsCopy) {
  constexpr int kRows = 5000;
  const auto text_of = [](int row) { return std::string(row, static_cast<char>('a' + row % 26)); };
  RowBatch rows(2);
  for (int row = 0; row < kRows; ++row) {
    rows.append(ValueView::integer(row));
    rows.append(ValueView::text(text_of(row)));
  }
  RowBatch copy;
  copy = rows;
  rows.reset(1);
  rows.append(ValueView::text("another"));
  ASSERT_EQ(copy.size(), kRows);
  for (int row = 0; row < kRows; ++row) {
    ASSERT_EQ(copy.at(row, 0).as_integer(), row);
    ASSERT_EQ(copy.at(row, 1).as_string(), text_of(row));
  }
}

}  // namespace
}  // namespace millrace
