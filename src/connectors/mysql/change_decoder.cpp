#include "connectors/mysql/change_decoder.h"

#include <algorithm>
#include <utility>

#include "connectors/mysql/binlog/tokens.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

// The server gives a table a new id each time that it opens it.
constexpr std::size_t kTableMapsMax = 20'000;
constexpr std::string_view kOtherColumns = "the binlog has rows with other columns";

}  // namespace

ChangeDecoder::ChangeDecoder(Spool& spool, Charsets& charsets, const ServerFacts& facts)
    : spool_(spool),
      charsets_(charsets),
      context_{facts.mariadb, facts.folds_names, facts.logs_cascades,
               [this](const TableName& name) {
                 const RowDecoder* table = find(name);
                 return table != nullptr ? &table->schema() : nullptr;
               }},
      needed_(charsets, facts.folds_names) {}

void ChangeDecoder::expect(const FollowedTable& table) {
  if (find(table.schema.name) == nullptr) needed_.add(table);
}

void ChangeDecoder::release(const TableName& name) {
  if (find(name) == nullptr) needed_.remove(name);
}

RowSieve::Needs ChangeDecoder::needs() const {
  return {[this](const TableName& name) { return wants(name); },
          [this](std::string_view table_map) { return needed_.withheld(table_map); }};
}

bool ChangeDecoder::wants(const TableName& name) const {
  const TableName ours = folded(name);
  return tables_.contains(ours) || ancestors_.contains(ours);
}

RowDecoder* ChangeDecoder::find(const TableName& name) {
  const auto found = tables_.find(folded(name));
  return found == tables_.end() ? nullptr : &found->second;
}

void ChangeDecoder::unbind() {
  for (auto& [id, mapped] : mapped_) mapped.bound = false;
}

void ChangeDecoder::bind(Mapped& mapped) {
  if (std::exchange(mapped.bound, true)) return;
  mapped.table = find(mapped.map.name);
  const auto was_kept = [&](std::size_t place) { return mapped.has(place); };
  mapped.fits = mapped.table != nullptr && mapped.table->fits(mapped.map.columns) &&
                std::ranges::all_of(mapped.table->schema().columns, was_kept,
                                    [](const Column& column) { return column.number - 1; });
  mapped.watches.clear();
  const TableName parent = folded(mapped.map.name);
  if (!ancestors_.contains(parent)) return;
  const auto is_followed = [&](const TableName& name) { return tables_.contains(name); };
  for (const auto& [name, ancestry] : ancestries_) {
    const RowDecoder& table = tables_.at(name);
    for (const ForeignKey& key : ancestry.keys) {
      if (key.parent != parent) continue;
      const bool is_known = std::ranges::all_of(parent_places(ancestry, key), was_kept);
      CascadeWatch watch({table.id(), name, table.schema(), ancestry}, key,
                         is_known ? mapped.map.columns : std::vector<LoggedType>(), is_followed,
                         charsets_);
      if (watch.matters()) mapped.watches.push_back(std::move(watch));
    }
  }
}

void ChangeDecoder::follow(const FollowedTable& table) {
  forget(table.id);
  const TableName name = folded(table.schema.name);
  if (const RowDecoder* namesake = find(name)) forget(namesake->id());
  names_[table.id] = name;
  needed_.add(table);
  // Rows do not say which partition they are of, so none is left out.
  tables_.try_emplace(name, table.id, table.schema, charsets_);
  if (!table.schema.cascades.empty()) {
    const Ancestry& ancestry = ancestries_[name] = TableDetails::of(table.schema).ancestry;
    for (const auto& [ancestor, columns] : ancestry.columns) ancestors_.insert(ancestor);
  }
  const auto is_of_partition = [](const Copy& copy) { return copy.partition.has_value(); };
  if (std::ranges::any_of(table.copies, is_of_partition)) copying_partitions_.insert(table.id);
  unbind();
}

void ChangeDecoder::forget(TableId id) {
  const auto name = names_.extract(id);
  if (!name) return;
  if (const auto ancestry = ancestries_.extract(name.mapped())) {
    for (const auto& [ancestor, columns] : ancestry.mapped().columns) {
      ancestors_.erase(ancestors_.find(ancestor));
    }
  }
  copying_partitions_.erase(id);
  tables_.erase(name.mapped());
  unbind();
}

void ChangeDecoder::copy_again(const RowDecoder& table, std::string_view why) {
  queued_.push_back({{.kind = LogEvent::Kind::kCopyAgain, .table = table.id(), .why = why}});
}

void ChangeDecoder::altered(const RowDecoder& table, SchemaChange change) {
  if (change.copy_again.empty() && copying_partitions_.contains(table.id()) &&
      change.schema.partitions != table.schema().partitions) {
    change.copy_again = "its partitions changed while one of them was being copied";
  }
  auto kept = std::make_unique<SchemaChange>(std::move(change));
  const LogEvent event{.kind = LogEvent::Kind::kAltered, .table = table.id(), .change = kept.get()};
  queued_.push_back({event, nullptr, std::move(kept)});
}

void ChangeDecoder::lose_all(std::string_view why) {
  lost_ = why;
  for (const auto& [name, table] : tables_) copy_again(table, lost_);
}

void ChangeDecoder::doubt(const TableName& name) {
  if (const RowDecoder* table = find(name))
    copy_again(*table, "a TRUNCATE may have been of a temporary table with its name");
}

std::optional<LogEvent> ChangeDecoder::next() {
  for (;;) {
    while (!queued_.empty()) {
      if (given_.rows) spare_rows_ = std::move(given_.rows);
      given_ = std::move(queued_.front());
      queued_.pop_front();
      if (names_.contains(given_.event.table)) return given_.event;
    }
    if (walking_ != nullptr && rows_.next()) {
      if (std::optional<LogEvent> event = take_row(*walking_)) return event;
      continue;
    }
    walking_ = nullptr;
    const std::optional<Spool::Entry> entry = spool_.next();
    if (!entry) break;
    if (entry->type == EventType::kTableMap || entry->type == EventType::kWithheldColumns) {
      take_table_map(*entry);
    } else if (entry->type == EventType::kWithheldRows) {
      take_withheld_rows(folded(TableMap::parse_name(entry->body)));
    } else if (is_rows_event(entry->type)) {
      take_rows(*entry);
    } else {
      take_statement(parse_query(entry->type, entry->body));
    }
  }
  if (mapped_.size() > kTableMapsMax) mapped_.clear();
  return std::nullopt;
}

// Gives the row's own event, and queues what cascades from it.
std::optional<LogEvent> ChangeDecoder::take_row(Mapped& mapped) {
  if (!mapped.bound) {
    bind(mapped);
    if (mapped.table != nullptr && !mapped.fits) copy_again(*mapped.table, kOtherColumns);
  }
  if (rows_.checks_foreign_keys() && rows_.action() != RowsEvent::Action::kInsert) {
    for (CascadeWatch& watch : mapped.watches) {
      if (!spare_rows_) spare_rows_ = std::make_unique<RowBatch>();
      if (const auto event = watch.see(rows_, *spare_rows_)) {
        queued_.push_back({*event, std::exchange(spare_rows_, nullptr)});
      }
    }
  }
  if (!mapped.fits) return std::nullopt;
  return mapped.table->decode(rows_, mapped.map.columns);
}

void ChangeDecoder::take_table_map(const Spool::Entry& entry) {
  const std::string_view body = entry.body;
  Mapped& mapped = mapped_[table_id_of(body)];
  if (mapped.body == body) return;
  // An XA transaction's spool has other tables too, whose types we need not know.
  const TableName name = TableMap::parse_name(body);
  mapped = wants(name) ? Mapped{std::string(body), TableMap::parse(body)} : Mapped{.map = {name}};
  if (entry.type == EventType::kWithheldColumns)
    mapped.withheld = body.substr(body.size() - mapped.map.columns.size());
}

void ChangeDecoder::take_withheld_rows(const TableName& name) {
  if (const RowDecoder* table = find(name))
    copy_again(*table, "the binlog has rows of it from before the job knew its present columns");
  if (!ancestors_.contains(name)) return;
  for (const auto& [heir, ancestry] : ancestries_) {
    if (std::ranges::count(ancestry.keys, name, &ForeignKey::parent) == 0) continue;
    copy_again(tables_.at(heir), "a foreign key may have cascaded from rows that were not kept");
  }
}

void ChangeDecoder::take_rows(const Spool::Entry& entry) {
  // An event with this id and no rows only marks the end of a statement.
  constexpr std::uint64_t kNoTable = 0xffffff;
  const std::uint64_t id = table_id_of(entry.body);
  const auto found = mapped_.find(id);
  if (found == mapped_.end()) {
    if (id == kNoTable || id == (kNoTable << 24U | kNoTable)) return;
    throw Error(Reason::kBadLog, "the binlog has rows without a table map.");
  }
  Mapped& mapped = found->second;
  bind(mapped);
  if (mapped.table != nullptr && !mapped.fits) copy_again(*mapped.table, kOtherColumns);
  if (!mapped.fits && mapped.watches.empty()) return;
  rows_.open(entry.type, entry.body, mapped.map.columns);
  walking_ = &mapped;
}

void ChangeDecoder::take_statement(const Query& query) {
  using Kind = StatementEffect::Kind;
  const StatementEffect effect = effect_of(query);
  if (effect.kind == Kind::kNone) return;
  // Names in another character set cannot be matched with ours.
  const bool unreadable = !is_readable(query);
  // Nor can those that the server folds beyond ASCII.
  const auto may_name_otherwise = [&](const TableName& ours) {
    if (unreadable && !is_ascii(ours.qualified())) return true;
    return context_.folds_names && std::ranges::any_of(effect.tables, [&](const TableName& other) {
             return folded(other) != ours && find(other) == nullptr &&
                    may_fold_alike(other.schema, ours.schema) &&
                    may_fold_alike(other.table, ours.table);
           });
  };
  for (const auto& [name, table] : tables_) {
    const bool in_database =
        std::ranges::any_of(effect.databases, [&, &ours = name](const std::string& database) {
          return context_.folds_names ? may_fold_alike(database, ours.schema)
                                      : database == ours.schema;
        });
    if (in_database || may_name_otherwise(name)) {
      copy_again(table, effect.kind == Kind::kWrite
                            ? "a write was logged as a statement, without its rows"
                            : "a statement may have replaced it");
    }
  }
  for (const TableName& name : effect.tables) take_effect(query, effect, name);
  for (const auto& [name, ancestry] : ancestries_) {
    const auto is_it = [&, &ours = name](const TableName& other) { return folded(other) == ours; };
    if (std::ranges::any_of(effect.tables, is_it)) continue;
    const RowDecoder& table = tables_.at(name);
    const auto is_unsure = [&](const auto& parent) { return may_name_otherwise(parent.first); };
    if (std::ranges::any_of(ancestry.columns, is_unsure)) {
      copy_again(table, "a statement may have changed a table from which foreign keys cascade");
    } else if (auto change = replay_on_ancestors(table.schema(), query, effect, context_)) {
      altered(table, std::move(*change));
    }
  }
}

// `name` is one of the effect's own tables.
void ChangeDecoder::take_effect(const Query& query, const StatementEffect& effect,
                                const TableName& name) {
  using Kind = StatementEffect::Kind;
  const RowDecoder* table = find(name);
  if (table == nullptr) return;
  if (effect.kind == Kind::kTruncate && !query.failed) {
    queued_.push_back({{.kind = LogEvent::Kind::kTruncate, .table = table->id()}});
  } else if (effect.kind == Kind::kIndex) {
    // The catalog may have it back by now, and say nothing of the rows that it would have refused.
    if (!effect.dropped_index.empty() &&
        may_fold_alike(effect.dropped_index, TableDetails::of(table->schema()).key_index))
      return copy_again(*table, "its key was dropped");
    queued_.push_back({{.kind = LogEvent::Kind::kCheckTable, .table = table->id()}});
  } else if (effect.kind == Kind::kAlter && &name == &effect.tables.front()) {
    altered(*table, replay_alter(table->schema(), query, effect, context_));
  } else {
    copy_again(*table, "it was dropped, renamed or replaced");
  }
}

}  // namespace millrace::mysql_source
