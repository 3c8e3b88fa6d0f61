#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "connectors/postgres/enum_labels.h"
#include "connectors/postgres/pgoutput.h"
#include "connectors/postgres/row_codec.h"
#include "core/log_reader.h"

namespace millrace::postgres {

// Turns pgoutput's messages about relations into events about the job's tables.
class ChangeDecoder {
 public:
  // Whether the source has a partition of that oid now.
  using IsPartition = std::function<bool(std::uint32_t)>;

  explicit ChangeDecoder(IsPartition is_partition) : is_partition_(std::move(is_partition)) {}

  void follow(const FollowedTable& table);
  void forget(TableId id);
  bool fits(TableId id) const;

  // Takes a description of a relation, a change or a truncation. It must stay as it is until `next`
  // has returned nothing.
  void take(const pgoutput::Message& message);
  // In place of `take`, for a message that is not to be applied.
  void pass_over(const pgoutput::Message& message);
  std::optional<LogEvent> next();

 private:
  struct Table {
    TableSchema schema;  // with the admitted partitions only
    TableSchema whole_schema;
    std::optional<Transition> transition;
    RowCodec codec;
    std::map<std::size_t, EnumLabels> labels;  // of each column that has an enum
  };

  struct Relation {
    std::vector<pgoutput::RelationColumn> columns;
    bool checked = false;  // against the catalog, since it was described or its table followed
    bool bound = false;    // the members below are up to date
    TableId table = 0;     // 0 if it is none of ours
    std::vector<std::size_t> places;  // for each followed column; empty if the shape is another
  };

  Relation& bound_relation(std::uint32_t oid);
  void queue_checks(Relation& relation);
  void queue_truncations();
  // Why rows that come under their root cannot be trusted, if they cannot.
  std::string_view fault_of_named_partition(const Table& table) const;
  bool has_unknown_label(const Table& table, const Relation& relation) const;
  // Has its table copied again instead.
  LogEvent give_up_row(TableId table, std::string_view why);
  std::optional<LogEvent> decode_row();
  // `field` is null if the row is older than the column.
  static void append_field(Table& table, RowBatch& row, std::size_t column,
                           const pgoutput::Field* field);
  void decode_before(Table& table, const Relation& relation);
  void decode_after(Table& table, const Relation& relation);

  IsPartition is_partition_;
  std::map<TableId, Table> tables_;
  std::unordered_map<std::uint32_t, TableId> owners_;  // by the oid of a table or a partition
  std::unordered_map<std::uint32_t, Relation> relations_;
  const pgoutput::Message* pending_ = nullptr;
  bool labels_checked_ = false;  // for the pending message
  // Published through its root, a partition is named only once: the root and then the partition
  // are described just before its first row. These are the last two since a change.
  std::pair<std::uint32_t, std::uint32_t> described_;
  std::uint32_t named_partition_ = 0;  // of the pending message
  std::deque<LogEvent> queued_;
  std::deque<SchemaChange> truncations_;  // that queued events point to
  RowBatch before_;
  RowBatch after_;
};

}  // namespace millrace::postgres
