#include "connectors/mysql/alter_replay.h"

#include <algorithm>

#include "connectors/mysql/alter_clauses.h"
#include "connectors/mysql/foreign_keys.h"
#include "connectors/mysql/partitions.h"
#include "connectors/mysql/values/encoding.h"
#include "connectors/mysql/values/logged_type.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

// ORACLE, MAXDB, PAD_CHAR_TO_FULL_LENGTH and MariaDB's EMPTY_STRING_IS_NULL.
constexpr std::uint64_t kModesThatAlterTypes = 1ULL << 9U | 1ULL << 12U | 3ULL << 31U;
constexpr std::string_view kKeyAltered = "its key was altered";
constexpr std::string_view kRecomputed = "its generated columns may have other values now";

// Follows the server: clauses name the columns as they were, and AFTER as they will be.
class AlterReplay {
 public:
  AlterReplay(const TableSchema& schema, const AlterClauses& clauses, const ReplayContext& context)
      : before_(schema.unprojected()),
        clauses_(clauses),
        context_(context),
        details_(TableDetails::of(schema)),
        change_{.copy_again = clauses.copy_again, .schema = before_} {}

  SchemaChange run() && {
    details_.defaults = resolve(clauses_.defaults, details_.defaults);
    if (clauses_.renames_table) doubt("it was renamed");
    if (!replay_columns() || !replay_rest()) {
      return {.copy_again = "it was altered in a way that only a new copy can follow",
              .schema = before_};
    }
    collect_columns();
    replay_indexes();
    if (!replay_foreign_keys(details_.ancestry, before_.name, clauses_, change_, context_)) {
      doubt("it has a new foreign key that cascades");
    }
    prune(details_.ancestry, fold_name(before_.name, context_.folds_names));
    details_.store_in(change_.schema);
    return std::move(change_);
  }

  // False if a new key's parent is not known.
  static bool replay_foreign_keys(Ancestry& ancestry, const TableName& table,
                                  const AlterClauses& clauses, const SchemaChange& change,
                                  const ReplayContext& context) {
    const TableName name = fold_name(table, context.folds_names);
    for (const std::string& dropped : clauses.dropped_foreign_keys) {
      std::erase_if(ancestry.keys, [&](const ForeignKey& key) {
        return key.child == name && equals_ignoring_case(key.name, dropped);
      });
    }
    std::vector<ForeignKey> added = clauses.foreign_keys;
    if (context.logs_cascades) added.clear();
    for (const ForeignKey& key : added) {
      if (ancestry.columns.contains(key.parent)) continue;
      const TableSchema* parent = context.find ? context.find(key.parent) : nullptr;
      if (parent == nullptr) return false;
      if (key.parent != name) merge(ancestry, TableDetails::of(*parent).ancestry);
      std::vector<std::string>& names = ancestry.columns[key.parent];
      names.clear();
      for (const Column* column : parent->source_columns()) names.push_back(column->name);
    }
    rename_columns(ancestry, name, change);
    for (ForeignKey& key : added) {
      const bool is_whole = spell_as(key.parent_columns, ancestry.columns[key.parent], {}) &&
                            spell_as(key.columns, change.schema.columns, &Column::name);
      if (!is_whole || key.columns.size() != key.parent_columns.size()) return false;
      ancestry.keys.push_back(std::move(key));
    }
    return true;
  }

 private:
  using Kind = ColumnClause::Kind;
  struct Slot {
    Column column;
    ColumnOrigin origin;
    const ColumnClause* clause = nullptr;  // that changed it
  };

  // Gives the names the letter case that they have in `known`. False if one is not there.
  template <typename Known, typename NameOf = std::identity>
  static bool spell_as(std::vector<std::string>& names, const Known& known, NameOf name_of) {
    for (std::string& name : names) {
      const auto found = std::ranges::find_if(
          known, [&](const std::string& own) { return equals_ignoring_case(own, name); }, name_of);
      if (found == known.end()) return false;
      name = std::invoke(name_of, *found);
    }
    return true;
  }

  void doubt(std::string_view why) {
    if (change_.copy_again.empty()) change_.copy_again = why;
  }

  auto slot_named(const std::string& name) {
    return std::ranges::find_if(
        slots_, [&](const Slot& slot) { return equals_ignoring_case(slot.column.name, name); });
  }
  auto slot_that_was(const std::string& name) {
    return std::ranges::find_if(
        slots_, [&](const Slot& slot) { return equals_ignoring_case(slot.origin.was, name); });
  }
  bool had_column(const std::string& name) const {
    std::vector<std::string> names{name};
    return spell_as(names, before_.columns, &Column::name);
  }
  bool was_in_key(const std::string& name) const {
    return std::ranges::any_of(
        before_.key, [&](std::size_t part) { return before_.columns[part].name == name; });
  }

  // False if it is not known which column became which.
  bool replay_columns() {
    for (const Column& column : before_.columns) slots_.push_back({column, {column.name}});
    const auto each = [&](bool (AlterReplay::*step)(const ColumnClause&)) {
      return std::ranges::all_of(clauses_.columns,
                                 [&](const ColumnClause& clause) { return (this->*step)(clause); });
    };
    if (!each(&AlterReplay::edit) || !each(&AlterReplay::place)) return false;
    return std::ranges::all_of(
        slots_, [&](const Slot& slot) { return &*slot_named(slot.column.name) == &slot; });
  }

  bool edit(const ColumnClause& clause) {
    if (clause.kind == Kind::kAdd) return true;
    const auto slot = slot_that_was(clause.was);
    if (slot == slots_.end()) return clause.conditional && !had_column(clause.was);
    if (std::exchange(slot->clause, &clause) != nullptr) return false;
    if (clause.kind == Kind::kDrop) {
      slots_.erase(slot);
      return true;
    }
    if (clause.kind == Kind::kChange) redefine(*slot, clause.definition);
    slot->column.name = clause.definition.name;
    return true;
  }

  void redefine(Slot& slot, const ColumnDefinition& definition) {
    const Column& old = slot.column;
    std::optional<Column> column = definition.describe(details_.defaults, context_.mariadb);
    if (!column || old.encoding.empty()) {
      return doubt(fmt::format("its column {} was redefined", old.name));
    }
    if (was_in_key(old.name)) {
      if (details_.key_index == TableDetails::kPrimary) column->nullable = false;
      const Encoding from = Encoding::parse(old.encoding);
      const Encoding to = Encoding::parse(column->encoding);
      if (column->nullable || from.collation != to.collation ||
          from.value_kind() != to.value_kind() || !ColumnCodec::key_obstacle(*column).empty()) {
        doubt(kKeyAltered);
      }
    }
    if (old.nullable && !is_surely_nullable(definition, *column)) {
      doubt(fmt::format("its column {} was made NOT NULL", old.name));
    }
    if (!keeps_values(old, *column)) doubt(fmt::format("its column {} changed type", old.name));
    if (details_.has_generated_columns && !keeps_meaning(old, *column)) doubt(kRecomputed);
    slot.column = std::move(*column);
  }

  // Whether a plain TIMESTAMP is depends on explicit_defaults_for_timestamp.
  static bool is_surely_nullable(const ColumnDefinition& definition, const Column& column) {
    return column.nullable && (definition.nullable || definition.type != "timestamp");
  }

  // MariaDB lets another clause alter a new column's default. MySQL, when it is not strict, takes
  // an empty one for a TEXT or a BLOB and then ignores it.
  bool may_have_other_default(const ColumnDefinition& definition, const Column& column) const {
    const auto is_it = [&](const std::string& name) {
      return equals_ignoring_case(name, definition.name);
    };
    if (std::ranges::any_of(clauses_.altered_columns, is_it)) return true;
    const std::uint8_t type = Encoding::parse(column.encoding).logged.type;
    return !context_.mariadb && definition.default_value.kind == Constant::Kind::kString &&
           (type == field::kBlob || type == field::kGeometry);
  }

  Slot new_slot(const ColumnDefinition& definition) {
    if (details_.has_generated_columns && had_column(definition.name)) doubt(kRecomputed);
    const std::optional<Column> column = definition.describe(details_.defaults, context_.mariadb);
    std::optional<Value> backfill;
    if (column && column->nullable == is_surely_nullable(definition, *column) &&
        !may_have_other_default(definition, *column)) {
      backfill = value_of_default(definition.default_value, *column);
    }
    if (!backfill) {
      doubt(fmt::format("only the source knows the values of its new column {}", definition.name));
    }
    return {column.value_or(Column{.name = definition.name}), {"", backfill.value_or(Value())}};
  }

  bool place(const ColumnClause& clause) {
    const ColumnDefinition& definition = clause.definition;
    const bool moves = definition.first || !definition.after.empty();
    Slot slot;
    if (clause.kind == Kind::kAdd) {
      const bool has_it = slot_named(definition.name) != slots_.end();
      if (clause.conditional && (has_it || had_column(definition.name))) {
        return has_it && had_column(definition.name);
      }
      slot = new_slot(definition);
    } else {
      const auto old = std::ranges::find(slots_, &clause, &Slot::clause);
      if (!moves || old == slots_.end()) return true;
      slot = std::move(*old);
      slots_.erase(old);
    }
    auto where = definition.first ? slots_.begin() : slots_.end();
    if (!definition.after.empty()) {
      where = slot_named(definition.after);
      if (where == slots_.end()) return false;
      ++where;
    }
    slots_.insert(where, std::move(slot));
    return true;
  }

  bool replay_rest() {
    if (!clauses_.rest) return true;
    Tokens rest = *clauses_.rest;
    return replay_partition_clause(rest, details_.partitioning, change_);
  }

  void collect_columns() {
    TableSchema& schema = change_.schema;
    schema.columns.clear();
    for (Slot& slot : slots_) {
      slot.column.number = static_cast<int>(schema.columns.size()) + 1;
      schema.columns.push_back(slot.column);
      change_.origins.push_back(slot.origin);
    }
    for (std::size_t& part : schema.key) {
      part = slot_that_was(before_.columns[part].name) - slots_.begin();
    }
    if (std::erase(schema.key, slots_.size()) != 0) doubt(kKeyAltered);
    std::string& partitioned_by = details_.partitioning.column;
    if (const auto slot = slot_that_was(partitioned_by);
        !partitioned_by.empty() && slot != slots_.end()) {
      partitioned_by = slot->column.name;
    }
  }

  void replay_indexes() {
    std::string& key_index = details_.key_index;
    for (const std::string& name : clauses_.dropped_indexes) {
      if (may_fold_alike(name, key_index)) doubt(kKeyAltered);
    }
    for (const auto& [was, name] : clauses_.renamed_indexes) {
      if (!equals_ignoring_case(was, key_index)) continue;
      key_index = name;
      break;
    }
    if (!key_index.empty()) return;
    // A unique index of columns that are NOT NULL becomes the key.
    const auto is_nullable = [&](const std::string& name) {
      const auto slot = slot_named(name);
      return slot != slots_.end() && slot->column.nullable;
    };
    for (const std::vector<std::string>& words : clauses_.unique_indexes) {
      if (std::ranges::none_of(words, is_nullable)) doubt(kKeyAltered);
    }
    for (const ColumnClause& clause : clauses_.columns) {
      if (clause.definition.unique && !is_nullable(clause.definition.name)) doubt(kKeyAltered);
    }
  }

  const TableSchema before_;
  const AlterClauses& clauses_;
  const ReplayContext& context_;
  TableDetails details_;
  SchemaChange change_;
  std::vector<Slot> slots_;
};

// Of an ancestor only the columns' names are known, and only they matter.
bool alter_ancestor(Ancestry& ancestry, const StatementEffect& effect,
                    const ReplayContext& context) {
  const TableName name = fold_name(effect.tables.front(), context.folds_names);
  if (!ancestry.columns.contains(name)) return true;
  TableSchema outline{.name = name};
  for (const std::string& column : ancestry.columns[name]) {
    outline.columns.push_back(
        {.name = column, .number = static_cast<int>(outline.columns.size()) + 1});
  }
  const AlterClauses clauses =
      AlterClauses::parse(effect.clauses.value(), name, context.folds_names);
  const SchemaChange change = AlterReplay(outline, clauses, context).run();
  if (change.origins.empty() ||
      !AlterReplay::replay_foreign_keys(ancestry, name, clauses, change, context)) {
    return false;
  }
  if (clauses.renames_table) {
    rename_table(ancestry, name, fold_name(effect.tables.back(), context.folds_names));
  }
  return true;
}

// False if what cascades from the ancestors is no longer known.
bool replay_on(Ancestry& ancestry, const StatementEffect& effect, const ReplayContext& context) {
  using Kind = StatementEffect::Kind;
  const auto fold = [&](const TableName& name) { return fold_name(name, context.folds_names); };
  const auto is_ancestor = [&](const TableName& name) {
    return ancestry.columns.contains(fold(name));
  };
  for (const std::string& database : effect.databases) {
    const auto is_there = [&](const auto& entry) {
      return entry.first.schema == fold({database}).schema;
    };
    if (std::ranges::any_of(ancestry.columns, is_there)) return false;
  }
  if (effect.tables.empty()) return true;
  if (effect.kind == Kind::kAlter) {
    return std::none_of(effect.tables.begin() + 1, effect.tables.end(), is_ancestor) &&
           alter_ancestor(ancestry, effect, context);
  }
  if (effect.kind != Kind::kReplace) return true;
  if (!effect.renames) return std::ranges::none_of(effect.tables, is_ancestor);
  for (std::size_t from = 0; from + 1 < effect.tables.size(); from += 2) {
    if (is_ancestor(effect.tables[from + 1])) return false;
    if (is_ancestor(effect.tables[from])) {
      rename_table(ancestry, fold(effect.tables[from]), fold(effect.tables[from + 1]));
    }
  }
  return true;
}

// A server that rebuilds a table stores each value anew, under the session's settings. Notes how
// that may have changed some.
void note_harm_of_rebuild(const TableSchema& schema, const AlterClauses& clauses,
                          const Query& query, SchemaChange& change) {
  constexpr std::uint64_t kStrictModes = std::uint64_t{3} << 21U;
  constexpr std::uint64_t kNoZeroInDateMode = std::uint64_t{1} << 23U;
  constexpr std::uint64_t kInvalidDatesMode = std::uint64_t{1} << 25U;
  if (std::optional<Tokens> rest = clauses.rest;
      rest && !rest->accept({"PARTITION", "BY"}) && !rest->accept("REMOVE"))
    return;
  if ((query.sql_mode & kStrictModes) == 0 &&
      std::ranges::any_of(schema.source_columns(), &Column::has_local_date)) {
    change.may_zero_dates = (query.sql_mode & kInvalidDatesMode) == 0;
    if ((query.sql_mode & kNoZeroInDateMode) != 0)
      change.copy_again = "it was altered under a sql_mode that zeroes incomplete dates";
  }
  if (TableDetails::of(schema).generates_by_zone) change.copy_again = kRecomputed;
  change.is_precaution = !change.copy_again.empty();
}

}  // namespace

bool is_readable(const Query& query) {
  return query.client_sent_utf8 ? is_utf8(query.text) : is_ascii(query.text);
}

SchemaChange replay_alter(const TableSchema& schema, const Query& query,
                          const StatementEffect& effect, const ReplayContext& context) {
  if (query.failed || !is_readable(query)) {
    return {.copy_again = query.failed ? "an ALTER TABLE failed part of the way"
                                       : "it was altered by a statement that is not in UTF-8",
            .schema = schema.unprojected()};
  }
  const AlterClauses clauses =
      AlterClauses::parse(effect.clauses.value(), schema.name, context.folds_names);
  SchemaChange change = AlterReplay(schema, clauses, context).run();
  if ((query.sql_mode & kModesThatAlterTypes) != 0 && !clauses.columns.empty()) {
    change.copy_again = "it was altered under a sql_mode that gives types another meaning";
  }
  if (!context.mariadb && query.text.find("/*M!") != std::string::npos) {
    change.copy_again = "it was altered by a statement with a comment that only MariaDB executes";
  }
  if (change.copy_again.empty()) note_harm_of_rebuild(schema, clauses, query, change);
  change.keeps_definition = clauses.columns.empty() && clauses.unique_indexes.empty() &&
                            clauses.dropped_indexes.empty() && clauses.renamed_indexes.empty() &&
                            clauses.foreign_keys.empty() && clauses.dropped_foreign_keys.empty() &&
                            !clauses.rest;
  return change;
}

std::optional<SchemaChange> replay_on_ancestors(const TableSchema& schema, const Query& query,
                                                const StatementEffect& effect,
                                                const ReplayContext& context) {
  if (schema.cascades.empty()) return std::nullopt;
  TableDetails details = TableDetails::of(schema);
  const Ancestry before = details.ancestry;
  const bool known = replay_on(details.ancestry, effect, context);
  if (known && details.ancestry == before) return std::nullopt;
  SchemaChange change = SchemaChange::none(schema);
  if (!known || query.failed || !is_readable(query)) {
    change.copy_again = "a statement changed a table from which foreign keys cascade to it";
    return change;
  }
  prune(details.ancestry, fold_name(schema.name, context.folds_names));
  details.store_in(change.schema);
  return change;
}

}  // namespace millrace::mysql_source
