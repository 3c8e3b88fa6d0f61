#pragma once

#include <gtest/gtest.h>

#include <numeric>

#include "core/destination.h"

namespace millrace {

using ValueRows = std::vector<std::vector<Value>>;

inline Value whole(std::int64_t number) { return Value::integer(number); }
inline Value words(std::string_view text) { return Value::text(text); }
inline Value lacking() { return Value(ValueView::absent()); }

// Short ways to write one table, `t`, through a destination.
class DestinationFixture : public testing::Test {
 protected:
  // The open transaction. There is a new one after each `commit`.
  DestinationTransaction& work() {
    if (!work_) work_ = destination_->begin([] {});
    return *work_;
  }
  void commit() {
    if (!work_) return;
    work_->commit();
    work_.reset();
    destination_->publish(/*at_once=*/true, [] {});
  }

  // The table has the column `id`, and these.
  void define(const std::vector<Column>& columns, bool keyed = true) {
    table_.schema.columns = after_id(columns);
    if (keyed) table_.schema.key = {0};
  }
  void make(const std::vector<Column>& columns, const ValueRows& rows, bool keyed = true) {
    define(columns, keyed);
    work().create_table(table_, ExistingTables::kRefuse);
    put(rows);
  }
  RowSelection select(const ValueRows& rows) {
    batch_.reset(table_.schema.columns.size());
    for (const auto& row : rows) {
      for (const Value& value : row) batch_.append(value.view());
    }
    indexes_.resize(rows.size());
    std::iota(indexes_.begin(), indexes_.end(), 0);
    return {batch_, indexes_};
  }
  void put(const ValueRows& rows) { work().upsert(table_, select(rows)); }
  void update(const ValueRows& before_and_after) {
    select(before_and_after);
    work().update(table_, batch_[0], batch_[1]);
  }
  bool alter(const std::vector<Column>& columns, std::vector<ColumnOrigin> origins) {
    FollowedTable after = table_;
    after.schema.columns = after_id(columns);
    ++after.revision;
    origins.insert(origins.begin(), {"id"});
    if (!work().alter_table(table_, after, origins)) return false;
    table_ = after;
    return true;
  }

  std::unique_ptr<Destination> destination_;
  std::unique_ptr<DestinationTransaction> work_;
  FollowedTable table_{.id = 1, .target = "t", .has_target = true};
  RowBatch batch_;

 private:
  static std::vector<Column> after_id(std::vector<Column> columns) {
    columns.insert(columns.begin(), {"id", {TypeKind::kInteger, 64}});
    return columns;
  }

  std::vector<std::uint32_t> indexes_;
};

}  // namespace millrace
