#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "connectors/mysql/binlog/rows_event.h"
#include "connectors/mysql/binlog/spool.h"

namespace millrace::mysql_source {

// Spools table maps and rows without the values that the job leaves out, since a spool may go to
// disk. It notes there what is missing: by the commit, the job may have come to need it.
class RowSieve {
 public:
  struct Needs {
    std::function<bool(const TableName&)> wants;  // now
    // Given a table map. Empty to keep its rows whole, and nothing to keep none of them.
    std::function<std::optional<Withheld>(std::string_view)> withheld;
  };

  RowSieve(Spool& spool, Needs needs) : spool_(spool), needs_(std::move(needs)) {}

  void begin_transaction() { sifted_.clear(); }
  // By the time a prepared transaction commits, the job may want more tables.
  void take_table_map(std::string_view body, bool may_be_prepared);
  void take_rows(const Event& event);

 private:
  struct Sifted {
    std::vector<LoggedType> columns;
    Withheld withheld;  // empty if no row is kept
  };

  Spool& spool_;
  Needs needs_;
  std::map<std::uint64_t, Sifted> sifted_;  // by table id: those whose rows are not kept whole
  RowsEvent rows_;
  std::string copy_;
};

}  // namespace millrace::mysql_source
