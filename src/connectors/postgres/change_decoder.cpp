#include "connectors/postgres/change_decoder.h"

#include <algorithm>
#include <utility>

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

// By name, since a partition may have its columns in another order. Empty if they are not the same.
std::vector<std::size_t> place_columns(const TableSchema& schema,
                                       const std::vector<pgoutput::RelationColumn>& sent) {
  if (sent.size() != schema.columns.size() + schema.left_out.size()) return {};
  std::vector<std::size_t> places;
  for (const Column& column : schema.columns) {
    const auto found = std::ranges::find(sent, column.name, &pgoutput::RelationColumn::name);
    const Encoding encoding = Encoding::of(column);
    if (found == sent.end() || found->type_oid != encoding.type_oid ||
        found->type_modifier != encoding.type_modifier) {
      return {};
    }
    places.push_back(found - sent.begin());
  }
  const auto is_logged = [&](std::size_t column) { return sent[places[column]].in_identity; };
  return std::ranges::all_of(schema.key, is_logged) ? places : std::vector<std::size_t>();
}

}  // namespace

void ChangeDecoder::follow(TableId id, const TableSchema& schema) {
  const bool fresh = !tables_.contains(id);
  forget(id);
  tables_.emplace(id, Table{schema, RowCodec(schema)});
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
         !place_columns(tables_.at(id).schema, relations_.at(oid).columns).empty();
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
  relation.places = place_columns(tables_.at(relation.table).schema, relation.columns);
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
    return;
  }
  pending_ = &message;
  for (const std::uint32_t oid : message.relations) queue_checks(bound_relation(oid));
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
  std::map<TableId, std::vector<std::uint32_t>> emptied;
  for (const std::uint32_t oid : std::exchange(pending_, nullptr)->relations) {
    if (const TableId id = bound_relation(oid).table; id != 0) emptied[id].push_back(oid);
  }
  for (const auto& [id, oids] : emptied) {
    const TableSchema& schema = tables_.at(id).schema;
    if (std::ranges::count(oids, oids_of(schema).front()) == 0 &&
        oids.size() < schema.partitions.size()) {
      throw Error(Reason::kSchemaChanged,
                  "a partition of {} was emptied. Schema changes are not followed. {}",
                  schema.name.qualified(), kCopyAgainRemedy);
    }
    queued_.push_back({LogEvent::Kind::kTruncate, id});
  }
}

std::optional<LogEvent> ChangeDecoder::decode_row() {
  const pgoutput::Message& message = *pending_;
  const Relation& relation = bound_relation(message.relations.front());
  if (relation.table == 0) {
    pending_ = nullptr;
    return std::nullopt;
  }
  Table& table = tables_.at(relation.table);
  const auto is_whole = [&](const std::vector<pgoutput::Field>& fields, bool needed) {
    return fields.size() == relation.columns.size() || (fields.empty() && !needed);
  };
  const bool is_delete = message.type == MessageType::kDelete;
  if (relation.places.empty() || !is_whole(message.before, is_delete) ||
      !is_whole(message.after, !is_delete)) {
    throw Error(Reason::kBadLog,
                "the source's log has a row of {} with other columns than it said.",
                table.schema.name.qualified());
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
  for (const std::size_t column : table.schema.key) {
    if ((event.before && event.before[column].is_absent()) ||
        (event.after && event.after[column].is_absent())) {
      throw Error(Reason::kBadLog, "the source's log has a change to {} without its key. {}",
                  table.schema.name.qualified(), kCopyAgainRemedy);
    }
  }
  pending_ = nullptr;
  return event;
}

void ChangeDecoder::decode_before(Table& table, const Relation& relation) {
  before_.reset(relation.places.size());
  for (std::size_t column = 0; column < relation.places.size(); ++column) {
    const pgoutput::Field& field = pending_->before[relation.places[column]];
    if (field.kind == FieldKind::kText && std::ranges::count(table.schema.key, column) != 0) {
      table.codec.append_value(before_, column, field.text);
    } else {
      before_.append(ValueView::absent());
    }
  }
}

void ChangeDecoder::decode_after(Table& table, const Relation& relation) {
  after_.reset(relation.places.size());
  for (std::size_t column = 0; column < relation.places.size(); ++column) {
    const std::size_t place = relation.places[column];
    const pgoutput::Field* field = &pending_->after[place];
    // A large value that did not change is left out, but the old row has it if it is in the
    // identity.
    if (field->kind == FieldKind::kUnchanged && !pending_->before.empty() &&
        pending_->before[place].kind == FieldKind::kText) {
      field = &pending_->before[place];
    }
    if (field->kind == FieldKind::kText) {
      table.codec.append_value(after_, column, field->text);
    } else {
      after_.append(field->kind == FieldKind::kNull ? ValueView() : ValueView::absent());
    }
  }
}

}  // namespace millrace::postgres
