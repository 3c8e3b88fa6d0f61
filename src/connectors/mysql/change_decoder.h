#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "connectors/mysql/binlog/spool.h"
#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/row_decoder.h"

namespace millrace::mysql_source {

// Turns the spool of a committed transaction into events about the job's tables.
class ChangeDecoder {
 public:
  ChangeDecoder(Spool& spool, Charsets& charsets, bool folds_names)
      : spool_(spool), charsets_(charsets), folds_names_(folds_names) {}

  void follow(TableId id, const TableSchema& schema);
  void forget(TableId id);
  bool wants(const TableName& name) const { return tables_.contains(folded(name)); }

  // Says that every table has changes that the spool lacks.
  void lose_all(std::string_view why);
  // Nothing at the end of the transaction.
  std::optional<LogEvent> next();

 private:
  struct Mapped {
    std::string body;  // of the table map
    TableMap map;
    bool bound = false;  // the two below are up to date
    RowDecoder* table = nullptr;
    bool fits = false;
  };

  TableName folded(TableName name) const;
  RowDecoder* find(const TableName& name);
  void take_table_map(std::string_view body);
  void take_rows(const Spool::Entry& entry);
  void take_statement(const Query& query);
  void copy_again(const RowDecoder& table, std::string_view why);
  void unbind();

  Spool& spool_;
  Charsets& charsets_;
  bool folds_names_;
  std::map<TableName, RowDecoder> tables_;
  std::map<TableId, TableName> names_;
  std::unordered_map<std::uint64_t, Mapped> mapped_;  // by the log's table id
  RowsEvent rows_;
  Mapped* walking_ = nullptr;  // the table of rows_, while it has rows left
  std::deque<LogEvent> queued_;
  std::string lost_;
};

}  // namespace millrace::mysql_source
