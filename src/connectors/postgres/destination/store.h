#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/postgres/destination/column_encoder.h"
#include "connectors/postgres/destination/site.h"

namespace millrace::postgres::destination {

using ColumnList = std::vector<std::size_t>;

// A query that gives rows of a followed table. Its column number n is called cn.
struct Rows {
  std::string sql;
  Parameters parameters;
};

// A followed table's columns, matched with those of the table or the shadow that stores them.
class Store {
 public:
  // Throws kDestinationConflict if they no longer match.
  Store(Session& session, Site& site, const FollowedTable& table, TableName name);

  const FollowedTable& table() const { return table_; }
  const TableName& name() const { return name_; }
  const Layout& layout() const { return *layout_; }
  const ColumnEncoder& encoder(std::size_t column) const { return encoders_[column]; }
  const ColumnList& all() const { return all_; }
  // What tells a row: the key in the order of its index, or all of a bag's columns.
  const ColumnList& identity() const { return identity_; }
  // Whether an index other than the key's can refuse a row.
  bool may_clash() const {
    return layout_->unique_indexes.size() > (table_.is_bag() ? 0U : 1U) ||
           layout_->has_unique_partition_indexes;
  }

  // These columns of the rows, as one array for each. Its parameters come after `earlier` others.
  Rows encode(const RowSelection& rows, const ColumnList& columns, std::size_t earlier = 0) const;
  // Throws kValueNotStorable if the column cannot hold the value.
  void append_binary(std::string& out, RowView row, std::size_t column) const;
  [[noreturn]] void refuse_value(RowView row, std::size_t column, std::string_view why) const;

  // Pieces of SQL. `t` is a table, and `v` is Rows.

  std::string column(std::size_t column) const;
  std::string columns(const ColumnList& columns, std::string_view prefix = "") const;
  // A select list that makes Rows of the table with this alias.
  std::string as_rows(std::string_view alias) const;
  // Whether `t` has the key of a row of `rows`. It can be answered only by the key's index.
  std::string key_match(std::string_view rows = "v") const;
  // A bag's row in `t` or `v` as text, and the hash of that.
  std::string image_of_table(std::string_view alias = "t") const;
  std::string image_of_rows() const;

 private:
  const FollowedTable& table_;
  TableName name_;
  std::shared_ptr<const Layout> layout_;
  std::vector<ColumnEncoder> encoders_;
  ColumnList all_;
  ColumnList identity_;
};

std::string hash_of(std::string_view image);

// Why a table could lose rows unnoticed, with the remedy; empty if it could not.
std::string hazard_in(const Layout& layout, const TableName& name, const Session& session);

// How a table differs from what the job needs to write to it; empty if it does not.
std::string misfit(const Layout& layout, const TableSchema& schema, const Site& site);

}  // namespace millrace::postgres::destination
