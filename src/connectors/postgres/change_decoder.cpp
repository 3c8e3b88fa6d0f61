#include "connectors/postgres/change_decoder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "connectors/postgres/column_places.h"
#include "core/error.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

using FieldKind = pgoutput::Field::Kind;
using MessageType = pgoutput::Message::Type;

std::vector<std::uint32_t> oids_of(const TableSchema& schema) {
  std::vector<std::uint32_t> oids = {parse_number<std::uint32_t>(schema.id).value()};
  for (const Partition& partition : schema.partitions) {
    oids.push_back(parse_number<std::uint32_t>(partition.id).value());
  }
  return oids;
}

auto labels_of(const TableSchema& schema) {
  std::map<std::size_t, EnumLabels> labels;
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    if (EnumLabels own(schema.columns[column]); !own.empty())
      labels.emplace(column, std::move(own));
  }
  return labels;
}

}  // namespace

void ChangeDecoder::follow(const FollowedTable& table) {
  const TableId id = table.id;
  const TableSchema schema = table.admitted_schema();
  const bool fresh = !tables_.contains(id);
  forget(id);
  tables_.emplace(
      id, Table{schema, table.schema, table.transition, RowCodec(schema), labels_of(schema)});
  for (const std::uint32_t oid : oids_of(schema)) {
    owners_[oid] = id;
    if (const auto relation = relations_.find(oid); relation != relations_.end()) {
      relation->second.bound = false;
      if (fresh) relation->second.checked = false;
    }
  }
}

void ChangeDecoder::forget(TableId id) {
  const auto table = tables_.extract(id);
  if (!table) return;
  for (const std::uint32_t oid : oids_of(table.mapped().schema)) {
    if (const auto owner = owners_.find(oid); owner != owners_.end() && owner->second == id) {
      owners_.erase(owner);
    }
    if (const auto relation = relations_.find(oid); relation != relations_.end()) {
      relation->second.bound = false;
    }
  }
}

bool ChangeDecoder::fits(TableId id) const {
  if (pending_ == nullptr || pending_->type == MessageType::kTruncate) return true;
  const std::uint32_t oid = pending_->relations.front();
  const auto owner = owners_.find(oid);
  return owner == owners_.end() || owner->second != id ||
         !place_columns(tables_.at(id).schema, tables_.at(id).transition, std::to_string(oid),
                        relations_.at(oid).columns)
              .empty();
}

ChangeDecoder::Relation& ChangeDecoder::bound_relation(std::uint32_t oid) {
  const auto found = relations_.find(oid);
  if (found == relations_.end()) {
    throw Error(Reason::kBadLog, "the source's log has a change to an undescribed table, {}.", oid);
  }
  Relation& relation = found->second;
  if (std::exchange(relation.bound, true)) return relation;
  const auto owner = owners_.find(oid);
  relation.table = owner == owners_.end() ? 0 : owner->second;
  if (relation.table == 0) return relation;
  const Table& table = tables_.at(relation.table);
  relation.places =
      place_columns(table.schema, table.transition, std::to_string(oid), relation.columns);
  if (relation.places.empty()) relation.checked = false;
  return relation;
}

void ChangeDecoder::queue_checks(Relation& relation) {
  if (std::exchange(relation.checked, true)) return;
  if (relation.table != 0) return queued_.push_back({LogEvent::Kind::kCheckTable, relation.table});
  // It may be a new partition.
  for (const auto& [id, table] : tables_) {
    if (table.schema.partitioned) queued_.push_back({LogEvent::Kind::kCheckTable, id});
  }
}

void ChangeDecoder::take(const pgoutput::Message& message) {
  if (message.type == MessageType::kRelation) {
    relations_[message.relations.front()] = {message.columns};
    described_ = {described_.second, message.relations.front()};
    return;
  }
  const auto [root, partition] = std::exchange(described_, {});
  named_partition_ = std::ranges::count(message.relations, root) != 0 ? partition : 0;
  pending_ = &message;
  labels_checked_ = false;
  for (const std::uint32_t oid : message.relations) queue_checks(bound_relation(oid));
}

void ChangeDecoder::pass_over(const pgoutput::Message& message) {
  // A table is described only once.
  if (message.type == MessageType::kRelation) take(message);
  described_ = {};
}

std::optional<LogEvent> ChangeDecoder::next() {
  if (queued_.empty() && pending_ != nullptr) {
    if (pending_->type != MessageType::kTruncate) return decode_row();
    queue_truncations();
  }
  for (; !queued_.empty(); queued_.pop_front()) {
    if (!tables_.contains(queued_.front().table)) continue;
    const LogEvent event = queued_.front();
    queued_.pop_front();
    return event;
  }
  return pending_ != nullptr ? next() : std::nullopt;
}

void ChangeDecoder::queue_truncations() {
  std::map<TableId, std::set<std::string>> emptied;
  for (const std::uint32_t oid : std::exchange(pending_, nullptr)->relations) {
    if (const TableId id = bound_relation(oid).table; id != 0)
      emptied[id].insert(std::to_string(oid));
  }
  truncations_.clear();
  for (const auto& [id, oids] : emptied) {
    const Table& table = tables_.at(id);
    if (oids.contains(table.schema.id) || oids.size() == table.schema.partitions.size()) {
      queued_.push_back({LogEvent::Kind::kTruncate, id});
      continue;
    }
    SchemaChange& change = truncations_.emplace_back(SchemaChange::none(table.whole_schema));
    for (const Partition& partition : table.schema.partitions) {
      if (oids.contains(partition.id)) change.emptied.push_back(partition);
    }
    queued_.push_back({.kind = LogEvent::Kind::kAltered, .table = id, .change = &change});
  }
}

std::string_view ChangeDecoder::fault_of_named_partition(const Table& table) const {
  if (named_partition_ == 0 || !table.schema.partitioned) return "";
  const auto is_in = [&](const TableSchema& schema) {
    return std::ranges::count(oids_of(schema), named_partition_) != 0;
  };
  if (!is_in(table.whole_schema) && !is_partition_(named_partition_))
    return "the log has rows of a partition that came and went";
  // Its changes have its own identity, whatever the root's description says.
  if (is_in(table.schema) &&
      !logs_identity(table.schema, table.transition, relations_.at(named_partition_).columns))
    return "the replica identity of a partition lacked the key";
  return "";
}

bool ChangeDecoder::has_unknown_label(const Table& table, const Relation& relation) const {
  return std::ranges::any_of(table.labels, [&](const auto& column) {
    const std::size_t place = relation.places[column.first];
    return place != kNotSent && pending_->after[place].kind == FieldKind::kText &&
           !column.second.cover(pending_->after[place].text);
  });
}

LogEvent ChangeDecoder::give_up_row(TableId table, std::string_view why) {
  pending_ = nullptr;
  return {.kind = LogEvent::Kind::kCopyAgain, .table = table, .why = why};
}

std::optional<LogEvent> ChangeDecoder::decode_row() {
  const pgoutput::Message& message = *pending_;
  const Relation& relation = bound_relation(message.relations.front());
  if (relation.table == 0) {
    pending_ = nullptr;
    return std::nullopt;
  }
  Table& table = tables_.at(relation.table);
  if (const std::string_view fault = fault_of_named_partition(table); !fault.empty())
    return give_up_row(relation.table, fault);
  const auto is_whole = [&](const std::vector<pgoutput::Field>& fields, bool needed) {
    return fields.size() == relation.columns.size() || (fields.empty() && !needed);
  };
  const bool is_delete = message.type == MessageType::kDelete;
  if (relation.places.empty()) {
    return give_up_row(relation.table, "the log has rows whose columns cannot be matched");
  }
  if (!is_whole(message.before, is_delete) || !is_whole(message.after, !is_delete)) {
    throw Error(Reason::kBadLog,
                "the source's log has a row of {} with other columns than it said.",
                table.schema.name.qualified());
  }
  // A label that the catalog lacks even now was added and then renamed.
  if (!is_delete && has_unknown_label(table, relation)) {
    if (!std::exchange(labels_checked_, true))
      return LogEvent{LogEvent::Kind::kCheckTable, relation.table};
    return give_up_row(relation.table, "an enum label was renamed");
  }
  LogEvent event{is_delete ? LogEvent::Kind::kDelete : LogEvent::Kind::kUpdate, relation.table};
  if (message.type == MessageType::kInsert) event.kind = LogEvent::Kind::kInsert;
  if (!message.before.empty()) {
    decode_before(table, relation);
    event.before = before_[0];
  }
  if (!is_delete) {
    decode_after(table, relation);
    event.after = after_[0];
  }
  pending_ = nullptr;
  const auto lacks_identity = [&](RowView row) {
    if (!row || table.schema.key.empty()) return row && row.has_absent();
    return std::ranges::any_of(table.schema.key, [&](std::size_t i) { return row[i].is_absent(); });
  };
  const bool lacks_old_row =
      table.schema.key.empty() && event.kind != LogEvent::Kind::kInsert && !event.before;
  if (lacks_old_row || lacks_identity(event.before) || lacks_identity(event.after)) {
    return give_up_row(event.table, "the log has a change that does not say which row it is of");
  }
  return event;
}

void ChangeDecoder::append_field(Table& table, RowBatch& row, std::size_t column,
                                 const pgoutput::Field* field) {
  const std::optional<std::string>& missing = table.schema.columns[column].missing_value;
  if (field == nullptr ? !missing : field->kind == FieldKind::kNull) return row.append({});
  if (field != nullptr && field->kind == FieldKind::kUnchanged)
    return row.append(ValueView::absent());
  table.codec.append_value(row, column, field != nullptr ? field->text : *missing);
}

void ChangeDecoder::decode_before(Table& table, const Relation& relation) {
  const std::vector<std::size_t>& key = table.schema.key;
  before_.reset(relation.places.size());
  for (std::size_t column = 0; column < relation.places.size(); ++column) {
    const std::size_t place = relation.places[column];
    const pgoutput::Field* field = place == kNotSent ? nullptr : &pending_->before[place];
    if (key.empty() || (field != nullptr && field->kind == FieldKind::kText &&
                        std::ranges::count(key, column) != 0)) {
      append_field(table, before_, column, field);
    } else {
      before_.append(ValueView::absent());
    }
  }
}

void ChangeDecoder::decode_after(Table& table, const Relation& relation) {
  after_.reset(relation.places.size());
  for (std::size_t column = 0; column < relation.places.size(); ++column) {
    const std::size_t place = relation.places[column];
    const pgoutput::Field* field = place == kNotSent ? nullptr : &pending_->after[place];
    // A large value that did not change is left out, but the old row has it if it is in the
    // identity.
    if (field != nullptr && field->kind == FieldKind::kUnchanged && !pending_->before.empty() &&
        pending_->before[place].kind == FieldKind::kText) {
      field = &pending_->before[place];
    }
    append_field(table, after_, column, field);
  }
}

}  // namespace millrace::postgres
