#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "connectors/mysql/alter_replay.h"
#include "connectors/mysql/binlog/row_sieve.h"
#include "connectors/mysql/binlog/spool.h"
#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/cascade_watch.h"
#include "connectors/mysql/needed_columns.h"
#include "connectors/mysql/row_decoder.h"
#include "connectors/mysql/server.h"

namespace millrace::mysql_source {

// Turns the spool of a committed transaction into events about the job's tables.
class ChangeDecoder {
 public:
  ChangeDecoder(Spool& spool, Charsets& charsets, const ServerFacts& facts);

  void follow(const FollowedTable& table);
  void forget(TableId id);
  // Says that the table is soon to be followed, or is no longer. See NeededColumns.
  void expect(const FollowedTable& table);
  void release(const TableName& name);
  // What the spool must keep. It refers to this decoder.
  RowSieve::Needs needs() const;

  // Says that every table has changes that the spool lacks.
  void lose_all(std::string_view why);
  // Says that it may have been emptied.
  void doubt(const TableName& name);
  // Nothing at the end of the transaction.
  std::optional<LogEvent> next();

 private:
  struct Mapped {
    std::string body;  // of the table map
    TableMap map;
    Withheld withheld;   // empty if its rows are whole
    bool bound = false;  // the three below are up to date
    RowDecoder* table = nullptr;
    bool fits = false;
    std::vector<CascadeWatch> watches;

    bool has(std::size_t place) const { return place >= withheld.size() || withheld[place] == 0; }
  };
  // An event, with what it points to.
  struct Queued {
    LogEvent event;
    std::unique_ptr<RowBatch> rows;
    std::unique_ptr<SchemaChange> change;
  };

  TableName folded(const TableName& name) const { return fold_name(name, context_.folds_names); }
  // Whether the table's rows may concern a followed one.
  bool wants(const TableName& name) const;
  RowDecoder* find(const TableName& name);
  std::optional<LogEvent> take_row(Mapped& mapped);
  void take_table_map(const Spool::Entry& entry);
  void take_withheld_rows(const TableName& name);
  void take_rows(const Spool::Entry& entry);
  void take_statement(const Query& query);
  void take_effect(const Query& query, const StatementEffect& effect, const TableName& name);
  void copy_again(const RowDecoder& table, std::string_view why);
  void altered(const RowDecoder& table, SchemaChange change);
  void bind(Mapped& mapped);
  void unbind();

  Spool& spool_;
  Charsets& charsets_;
  ReplayContext context_;
  NeededColumns needed_;
  std::map<TableName, RowDecoder> tables_;
  std::map<TableId, TableName> names_;
  std::map<TableName, Ancestry> ancestries_;  // of the followed tables that cascades reach
  std::multiset<TableName> ancestors_;
  std::set<TableId> copying_partitions_;
  std::unordered_map<std::uint64_t, Mapped> mapped_;  // by the log's table id
  RowsEvent rows_;
  Mapped* walking_ = nullptr;  // the table of rows_, while it has rows left
  std::deque<Queued> queued_;
  Queued given_;
  std::unique_ptr<RowBatch> spare_rows_;
  std::string lost_;
};

}  // namespace millrace::mysql_source
