#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "connectors/mysql/binlog/event.h"
#include "connectors/mysql/binlog/row_sieve.h"
#include "connectors/mysql/binlog/spool.h"
#include "core/position.h"
#include "core/schema.h"

namespace millrace::mysql_source {

// Puts the binlog's events together into transactions, and keeps track of the position.
// A finished transaction's spool has only what was committed: table maps, rows and statements.
class Assembler {
 public:
  struct Transaction {
    TransactionStart start;
    bool commits_prepared = false;
    std::string lost;  // why it has changes that the spool lacks, if it has
    // A TRUNCATE of each may have been of a temporary table with its name.
    std::vector<TableName> in_doubt;
  };

  // The events will be those of `server` from `from` on, but may begin earlier in the same file.
  struct Start {
    LogPosition from;
    std::string server;
    bool has_checksums = false;
    bool by_gtid = false;       // the server leaves out what `from` has, wherever it stands
    bool learns_gtids = false;  // from the next file's heading, if `from` has none
  };

  Assembler(Start start, Spool& spool, RowSieve::Needs needs);

  // True if a transaction has ended with it. The next call discards that transaction.
  bool take(std::string_view bytes);
  bool in_transaction() const { return open_; }
  const Transaction& transaction() const { return transaction_; }

  // Whether the events are still those that precede `from`. The position is then not one to resume
  // from: it has only some of the GTIDs and prepared transactions that belong to its offset.
  bool is_before_start() const;
  // After the last transaction that has ended.
  const LogPosition& position() const { return position_; }
  // The kept spools of XA transactions that have ended since the last call.
  std::vector<std::string> take_settled() { return std::exchange(settled_, {}); }

 private:
  void take_outside(const Event& event);
  void take_inside(const Event& event);
  void take_query(const Event& event);
  void take_xa(std::string_view verb, std::string_view xid);
  void begin(const Event& event);
  void prepare(const XaPrepare& xa);
  void roll_back_to(const std::string& savepoint);
  void finish();
  void move_to_file(std::string_view file, std::uint64_t offset);
  void move_on();

  Start start_;
  Spool& spool_;
  RowSieve sieve_;
  LogPosition position_;
  LogPosition reading_;  // the file and offset after the last event
  bool has_checksums_;

  bool open_ = false;
  bool ended_ = false;
  bool has_body_ = false;  // it ends with a commit, not with its first statement
  bool is_xa_ = false;
  bool skipped_ = false;
  std::uint32_t writer_ = 0;
  Transaction transaction_;
  std::vector<std::pair<std::string, std::uint64_t>> savepoints_;
  std::uint64_t statements_end_ = 0;  // in the spool, of the last that concerns a table
  std::vector<std::string> settled_;
};

}  // namespace millrace::mysql_source
