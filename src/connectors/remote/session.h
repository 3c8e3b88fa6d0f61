#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/remote/conditions.h"
#include "core/table_provider.h"
#include "core/text_row.h"

// What the catalogs of SQL servers have in common.
namespace millrace::remote {

struct TableDescription {
  TableSchema schema;                               // its name, columns and key
  std::vector<Comparand> comparands;                // one for each column
  StatisticsPtr statistics = unknown_statistics();  // only `Session::describe` gives them
};

// Where a scan puts its rows.
class RowOutlet {
 public:
  virtual ~RowOutlet() = default;
  virtual RowBatch& rows() = 0;
  // Call it after each row. It blocks while the reader is behind, and throws once it has gone.
  virtual void end_row() = 0;
};

// One connection, for one thread at a time. Calls block for as long as the server takes. After any
// error it must be discarded.
class Session {
 public:
  virtual ~Session() = default;

  virtual void connect() = 0;
  virtual void ping() = 0;
  // Makes the present call and all later ones fail. Any thread may call it.
  virtual void interrupt() = 0;
  // Closes the connection, then tells the server, which may not notice for long, to stop its query.
  virtual void cancel() = 0;

  virtual std::vector<std::string> databases() = 0;
  // These two give nothing if there is no such thing.
  virtual std::optional<std::vector<std::string>> tables(const std::string& database) = 0;
  virtual std::optional<TableDescription> describe(const TableName& name) = 0;

  // Starts a transaction in which the table's definition cannot change, and returns that.
  virtual std::optional<TableDescription> begin_read(const TableName& name) = 0;
  // Sends `columns` of the rows that meet `condition`, or one NULL for each row if there are no
  // columns. Ends the transaction.
  virtual void read(const TableSchema& schema, const std::vector<std::size_t>& columns,
                    const std::string& condition, RowOutlet& outlet) = 0;
};

inline std::vector<std::string> first_column(const TextRows& rows) {
  std::vector<std::string> values;
  values.reserve(rows.size());
  for (const TextRow& row : rows) values.push_back(row.text(0));
  return values;
}

}  // namespace millrace::remote
