#include "connectors/mysql/binlog/row_sieve.h"

namespace millrace::mysql_source {

void RowSieve::take_table_map(std::string_view body, bool may_be_prepared) {
  const std::uint64_t id = table_id_of(body);
  if (!may_be_prepared && !needs_.wants(TableMap::parse_name(body))) {
    sifted_[id] = {};
    return;
  }
  const std::optional<Withheld> withheld = needs_.withheld(body);
  if (!withheld) {
    sifted_[id] = {};
    spool_.append(EventType::kWithheldRows, body);
  } else if (withheld->empty()) {
    sifted_.erase(id);
    spool_.append(EventType::kTableMap, body);
  } else {
    sifted_[id] = {TableMap::parse(body).columns, *withheld};
    spool_.append(EventType::kWithheldColumns, std::string(body) + *withheld);
  }
}

void RowSieve::take_rows(const Event& event) {
  const auto found = sifted_.find(table_id_of(event.body));
  if (found == sifted_.end()) return spool_.append(event.type, event.body);
  const Sifted& table = found->second;
  if (table.withheld.empty()) return;
  rows_.open(event.type, event.body, table.columns);
  const EventType type = rows_.copy_without(table.withheld, copy_);
  spool_.append(type, copy_);
}

}  // namespace millrace::mysql_source
