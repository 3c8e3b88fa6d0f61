#pragma once

#include <cstdint>
#include <string>

#include "connectors/iceberg/destination/target.h"
#include "core/row_batch.h"

namespace millrace::iceberg::destination {

// The key of a row, as the staging file orders and finds it. If the key's last column is an integer
// it is `number`, so that a run of serial keys takes one entry of the index. A bag's rows have a
// digest of their values for a prefix, and any number that tells equal rows apart.
struct RowKey {
  std::string prefix;
  std::int64_t number = 0;
};

// Between one sheet's rows and their forms in the staging file.
class RowCodec {
 public:
  RowCodec(const Sheet& sheet, const TableName& table);

  // False if a value is none that the table could hold, so that no row has this key.
  bool find_key(RowView row, RowKey& key);
  // It lasts until the next call. Throws as `check` does.
  const RowKey& key_of(RowView row);
  bool are_equal(RowView a, RowView b);

  // Throws kValueNotStorable, naming the row and the column, unless the table can hold it.
  void check(RowView row);
  // Values go by their fields' ids, so that a change of columns leaves the bytes as they are.
  const std::string& encode(RowView row);
  void decode(std::string_view bytes, RowBatch& rows);

  // For people.
  std::string describe(RowView row) const;

 private:
  const Fields& fields() const { return sheet_.schema.fields; }
  bool set_identity(RowView row, std::string& identity) const;

  const Sheet& sheet_;
  const TableName& table_;
  std::vector<std::size_t> by_id_;  // the columns, in an order that moving them leaves alone
  RowKey key_;
  std::string scratch_;
  std::string other_scratch_;
  std::vector<ValueView> values_;
};

}  // namespace millrace::iceberg::destination
