#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "sql/result.h"

namespace millrace::sql {

// Keeps a result as a client would see it.
struct CollectedResult final : ResultSink {
  void begin(const std::vector<ResultColumn>& given) override { columns = given; }
  void row(std::span<const ValueView> values) override {
    std::vector<std::string> cells;
    cells.reserve(values.size());
    std::string buffer;
    for (std::size_t i = 0; i < values.size(); ++i) {
      cells.emplace_back(values[i].is_null() ? "NULL"
                                             : value_text(values[i], columns[i].type, buffer));
    }
    rows.push_back(join(cells, "|"));
  }
  std::string text() const { return join(rows, "; "); }

  std::vector<ResultColumn> columns;
  std::vector<std::string> rows;
};

// Matches a function that throws this kind of Error, with `part` in its message.
inline auto is_refused(Reason reason, const std::string& part) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::reason, reason),
                     testing::Property(&Error::what, testing::HasSubstr(part))));
}

}  // namespace millrace::sql
