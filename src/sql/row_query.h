#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/job_definition.h"
#include "core/schema.h"
#include "platform/sqlite.h"

namespace millrace::sql {

inline constexpr std::string_view kDeleteSign = "__DORIS_DELETE_SIGN__";

// A job's select list and WHERE, computed for one row at a time. It has a connection of its own,
// which holds nothing but that row, in columns that compare as a copy's would.
class RowQuery {
 public:
  struct Output {
    std::string name;
    std::optional<std::size_t> input;  // if it is just that column
  };

  // Throws kInvalid unless the result depends on the row alone. The delete sign is always 0.
  RowQuery(const StreamInsert& stream, std::vector<Column> inputs, bool with_delete_sign);

  const std::vector<Output>& outputs() const { return outputs_; }
  bool reads(std::size_t input) const { return read_[input]; }

  // Takes stored values. False if the row does not match; else `value` has the result until the
  // next call.
  bool evaluate(std::span<const ValueView> row);
  ValueView value(std::size_t output) const { return select_->column(static_cast<int>(output)); }

 private:
  void prepare_select(const StreamInsert& stream, const std::string& table);
  std::optional<std::size_t> find_input(const char* name) const;

  std::vector<Column> inputs_;
  std::vector<bool> read_;
  std::vector<Output> outputs_;
  sqlite::Connection connection_;
  std::optional<sqlite::Statement> select_;
  std::optional<sqlite::Statement> assign_;
};

}  // namespace millrace::sql
