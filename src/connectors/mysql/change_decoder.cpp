#include "connectors/mysql/change_decoder.h"

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace millrace::mysql_source {
namespace {

// The server gives a table a new id each time that it opens it.
constexpr std::size_t kTableMapsMax = 20'000;

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

}  // namespace

TableName ChangeDecoder::folded(TableName name) const {
  return folds_names_ ? TableName{to_lower(name.schema), to_lower(name.table)} : std::move(name);
}

RowDecoder* ChangeDecoder::find(const TableName& name) {
  const auto found = tables_.find(folded(name));
  return found == tables_.end() ? nullptr : &found->second;
}

void ChangeDecoder::unbind() {
  for (auto& [id, mapped] : mapped_) mapped.bound = false;
}

void ChangeDecoder::follow(TableId id, const TableSchema& schema) {
  const bool walking_it = walking_ != nullptr && walking_->table->id() == id;
  Mapped* walking = walking_;
  forget(id);
  const TableName& name = names_[id] = folded(schema.name);
  RowDecoder& table = tables_.try_emplace(name, id, schema, charsets_).first->second;
  unbind();
  if (walking_it && table.fits(walking->map.columns)) {
    walking_ = walking;
    walking_->table = &table;
  } else if (walking_it) {
    copy_again(table, "the binlog has rows with other columns");
  }
}

void ChangeDecoder::forget(TableId id) {
  const auto name = names_.extract(id);
  if (!name) return;
  if (walking_ != nullptr && walking_->table->id() == id) walking_ = nullptr;
  tables_.erase(name.mapped());
  unbind();
}

void ChangeDecoder::copy_again(const RowDecoder& table, std::string_view why) {
  queued_.push_back({.kind = LogEvent::Kind::kCopyAgain, .table = table.id(), .why = why});
}

void ChangeDecoder::lose_all(std::string_view why) {
  lost_ = why;
  for (const auto& [name, table] : tables_) copy_again(table, lost_);
}

std::optional<LogEvent> ChangeDecoder::next() {
  for (;;) {
    while (!queued_.empty()) {
      const LogEvent event = queued_.front();
      queued_.pop_front();
      if (names_.contains(event.table)) return event;
    }
    if (walking_ != nullptr && rows_.next())
      return walking_->table->decode(rows_, walking_->map.columns);
    walking_ = nullptr;
    const std::optional<Spool::Entry> entry = spool_.next();
    if (!entry) break;
    if (entry->type == EventType::kTableMap) {
      take_table_map(entry->body);
    } else if (is_rows_event(entry->type)) {
      take_rows(*entry);
    } else {
      take_statement(parse_query(entry->type, entry->body));
    }
  }
  if (mapped_.size() > kTableMapsMax) mapped_.clear();
  return std::nullopt;
}

void ChangeDecoder::take_table_map(std::string_view body) {
  Mapped& mapped = mapped_[table_id_of(body)];
  if (mapped.body == body) return;
  // An XA transaction's spool has other tables too, whose types we need not know.
  const TableName name = TableMap::parse_name(body);
  mapped = wants(name) ? Mapped{std::string(body), TableMap::parse(body)} : Mapped{.map = {name}};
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
  if (!std::exchange(mapped.bound, true)) {
    mapped.table = find(mapped.map.name);
    mapped.fits = mapped.table != nullptr && mapped.table->fits(mapped.map.columns);
  }
  if (mapped.table == nullptr) return;
  if (!mapped.fits) return copy_again(*mapped.table, "the binlog has rows with other columns");
  rows_.open(entry.type, entry.body, mapped.map.columns);
  walking_ = &mapped;
}

void ChangeDecoder::take_statement(const Query& query) {
  using Kind = StatementEffect::Kind;
  const StatementEffect effect = effect_of(query);
  if (effect.kind == Kind::kNone) return;
  // Names in another character set cannot be matched with ours.
  const bool unreadable = !query.client_sent_utf8 && !is_ascii(query.text);
  for (const auto& [name, table] : tables_) {
    const bool in_database =
        std::ranges::any_of(effect.databases, [&, &ours = name](const std::string& database) {
          return folded({database}).schema == ours.schema;
        });
    if (in_database || (unreadable && !is_ascii(name.qualified()))) {
      copy_again(table, effect.kind == Kind::kWrite
                            ? "a write was logged as a statement, without its rows"
                            : "a statement may have replaced it");
    }
  }
  for (const TableName& name : effect.tables) {
    const RowDecoder* table = find(name);
    if (table == nullptr) continue;
    if (effect.kind == Kind::kTruncate && !query.failed) {
      queued_.push_back({.kind = LogEvent::Kind::kTruncate, .table = table->id()});
    } else if (effect.kind == Kind::kIndex) {
      queued_.push_back({.kind = LogEvent::Kind::kCheckTable, .table = table->id()});
    } else {
      copy_again(*table, effect.kind == Kind::kAlter ? "it was altered"
                                                     : "it was dropped, renamed or replaced");
    }
  }
}

}  // namespace millrace::mysql_source
