#include "service/stream/target.h"

#include <sqlite3.h>

#include <algorithm>

#include "connectors/sqlite/catalog.h"
#include "core/text.h"
#include "platform/sqlite_rowid.h"

namespace millrace::stream {
namespace {

using Names = std::vector<std::string>;

Names numbered(std::string_view prefix, std::size_t count) {
  Names names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = fmt::format("{}{}", prefix, i);
  return names;
}

template <typename Columns>
Names quoted_names(const Columns& columns) {
  Names names;
  names.reserve(columns.size());
  for (const auto& column : columns) names.push_back(quote(column.name));
  return names;
}

template <typename Result, typename Items>
Result picked(const Items& items, const std::vector<std::size_t>& indexes) {
  Result result;
  result.reserve(indexes.size());
  for (const std::size_t index : indexes) result.emplace_back(items[index]);
  return result;
}

std::string matching(const Names& names) {
  return join_each(names, " AND ", [](const std::string& name) { return name + " IS ?"; });
}

}  // namespace

std::string keys_name(const std::string& uid) { return "_millrace_keys_" + uid; }

std::vector<ValueView> views_of(const std::vector<Value>& values) {
  std::vector<ValueView> views(values.size());
  std::ranges::transform(values, views.begin(), &Value::view);
  return views;
}

Target::Target(embedded::Database::Turn& turn, const JobSpec& job, const FollowedTable& mirror,
               Plan& plan)
    : turn_(turn),
      mirror_(mirror),
      plan_(plan),
      name_(job.definition.stream.value().table),
      table_(quote(name_)),
      keys_(keys_name(job.uid)) {
  const Names source = quoted_names(mirror.schema.columns);
  const std::string from = " FROM " + quote(mirror.target) + " WHERE ";
  read_mirror_sql_ =
      "SELECT " + join(source) + from + matching(picked<Names>(source, mirror.schema.key));
  mirror_has_sql_ = "SELECT 1" + from + matching(source);

  const Names columns = quoted_names(plan.columns());
  write_sql_ = fmt::format("INSERT INTO {} AS stored ({}) VALUES ({})", table_, join(columns),
                           embedded::placeholders(columns.size()));
  if (!is_keyed()) return;
  const auto key = picked<Names>(columns, plan.key());
  Names others = columns;
  std::erase_if(others, [&](const auto& name) { return std::ranges::count(key, name) != 0; });
  const auto assignment = [](const std::string& name) { return name + " = excluded." + name; };
  write_sql_ +=
      fmt::format(" ON CONFLICT ({}) DO {}", join(key),
                  others.empty() ? "NOTHING" : "UPDATE SET " + join_each(others, ", ", assignment));
  delete_sql_ = fmt::format("DELETE FROM {} WHERE {}", table_, matching(key));

  const Names from_key = numbered("s", source_key_width());
  const Names to_key = numbered("t", key.size());
  add_key_sql_ = fmt::format("INSERT INTO {} VALUES ({})", keys_,
                             embedded::placeholders(from_key.size() + to_key.size()));
  take_key_sql_ = fmt::format(
      "DELETE FROM {0} WHERE rowid = (SELECT rowid FROM {0} WHERE {1} ORDER BY rowid LIMIT 1) "
      "RETURNING {2}",
      keys_, matching(from_key), join(to_key));
  find_heir_sql_ = fmt::format("SELECT {} FROM {} WHERE {} ORDER BY rowid DESC LIMIT 1",
                               join(from_key), keys_, matching(to_key));
}

// A statement may read no column, but a table needs one.
std::size_t Target::source_key_width() const {
  return mirror_.is_bag() ? std::max<std::size_t>(plan_.sources().size(), 1)
                          : mirror_.schema.key.size();
}

Key Target::source_key(Row row) const {
  Key key = picked<Key>(row, mirror_.is_bag() ? plan_.sources() : mirror_.schema.key);
  key.resize(source_key_width());
  return key;
}

void Target::create_if_missing() {
  std::string elements = join_each(plan_.columns(), ", ", [](const Plan::TargetColumn& column) {
    return quote(column.name) + ' ' + column.declared_type;
  });
  if (is_keyed()) {
    elements +=
        ", PRIMARY KEY (" + join(picked<Names>(quoted_names(plan_.columns()), plan_.key())) + ')';
  }
  turn_.connection().execute(fmt::format("CREATE TABLE IF NOT EXISTS {} ({})", table_, elements));
  if (!embedded::holds_rows(turn_.connection(), name_)) {
    turn_.observer().note(name_, TableEvent::kEmptied);
  }
}

void Target::clear() {
  turn_.connection().execute("DELETE FROM " + table_);
  turn_.observer().note(name_, TableEvent::kEmptied);
}

std::string Target::rowid() const {
  TableSchema schema;
  for (const Plan::TargetColumn& column : plan_.columns()) schema.columns.push_back({column.name});
  return sqlite::rowid_name(schema.columns);
}

std::int64_t Target::mark() {
  if (is_keyed()) return 0;
  return turn_.connection().query_integer(
      fmt::format("SELECT coalesce(max({}), 0) FROM {}", rowid(), table_));
}

void Target::withdraw(std::int64_t mark) {
  sqlite::Connection& connection = turn_.connection();
  if (!is_keyed()) {
    return connection.execute(fmt::format("DELETE FROM {} WHERE {} > {}", table_, rowid(), mark));
  }
  connection.execute(
      fmt::format("DELETE FROM {0} WHERE ({1}) IN (SELECT {2} FROM {3}); DELETE FROM {3}", table_,
                  join(picked<Names>(quoted_names(plan_.columns()), plan_.key())),
                  join(numbered("t", plan_.key().size())), keys_));
}

sqlite::Statement& Target::bound(const std::string& sql, Row values) {
  sqlite::Statement& statement = turn_.cached(sql);
  statement.reset();
  for (int i = 0; i < std::ssize(values); ++i) statement.bind(i + 1, values[i]);
  return statement;
}

std::vector<Value> Target::first_row(const std::string& sql, const Key& values) {
  sqlite::Statement& statement = bound(sql, views_of(values));
  if (!statement.step()) return {};
  std::vector<Value> row(sqlite3_column_count(statement.handle()));
  for (int i = 0; i < std::ssize(row); ++i) row[i] = Value(statement.column(i));
  statement.reset();
  return row;
}

std::vector<Value> Target::read_mirror(const Key& source_key) {
  return first_row(read_mirror_sql_, source_key);
}

bool Target::mirror_has(Row row) {
  sqlite::Statement& statement = bound(mirror_has_sql_, row);
  const bool found = statement.step();
  statement.reset();
  return found;
}

// Writes what the row gives, if anything, and returns that.
Target::Row Target::derive(Row row) {
  try {
    const Row output = plan_.derive(row);
    if (output.empty()) return output;
    if (std::ranges::any_of(plan_.key(), [&](std::size_t i) { return output[i].is_null(); })) {
      throw Error(Reason::kValueNotStorable, "the primary key would be NULL.");
    }
    bound(write_sql_, output).run();
    return output;
  } catch (const Error& error) {
    if (policy_of(error.reason()).passing) throw;
    const auto part = [&](std::size_t i) { return to_display(row[i]); };
    const std::string table = mirror_.schema.name.qualified();
    throw Error(error.reason(), "{} cannot go into {}: {}",
                mirror_.is_bag() ? "a row of " + table
                                 : fmt::format("the row of {} with the key ({})", table,
                                               join_each(mirror_.schema.key, ", ", part)),
                table_, error.what());
  }
}

void Target::put(Row row) {
  const Row output = derive(row);
  if (!is_keyed() || (plan_.keeps_key() && !output.empty())) return;
  // A row of a bag replaces no other.
  const bool replaces = !mirror_.is_bag();
  Key entry = source_key(row);
  if (output.empty()) {
    if (replaces) retract(entry);
    return;
  }
  const Key old_key = replaces ? first_row(take_key_sql_, entry) : Key();
  const Key new_key = picked<Key>(output, plan_.key());
  entry.insert(entry.end(), new_key.begin(), new_key.end());
  bound(add_key_sql_, views_of(entry)).run();
  if (!old_key.empty() && old_key != new_key) settle(old_key);
}

void Target::retract(const Key& source_key) {
  if (!plan_.keeps_key()) {
    if (const Key key = first_row(take_key_sql_, source_key); !key.empty()) settle(key);
    return;
  }
  const std::vector<std::size_t>& parts = mirror_.schema.key;
  std::vector<ValueView> key;
  key.reserve(plan_.key().size());
  for (const std::size_t column : plan_.key()) {
    const auto part = std::ranges::find(parts, plan_.columns()[column].copies.value());
    key.push_back(source_key[part - parts.begin()].view());
  }
  bound(delete_sql_, key).run();
}

void Target::settle(const Key& target_key) {
  const Key heir = first_row(find_heir_sql_, target_key);
  if (mirror_.is_bag() && !heir.empty()) {
    std::vector<ValueView> row(mirror_.schema.columns.size());
    const std::vector<std::size_t>& sources = plan_.sources();
    for (std::size_t i = 0; i < sources.size(); ++i) row[sources[i]] = heir[i].view();
    derive(row);
    return;
  }
  // The mirror may be ahead by the rest of a batch. An heir that it has changed is then still to be
  // put or retracted, which settles the key again.
  bound(delete_sql_, views_of(target_key)).run();
  if (heir.empty()) return;
  if (const std::vector<Value> row = read_mirror(heir); !row.empty()) derive(views_of(row));
}

void Target::scan_mirror(const std::function<void(Row)>& take) {
  sqlite::Statement rows = turn_.connection().prepare(fmt::format(
      "SELECT {} FROM {}", embedded::column_list(mirror_.schema), quote(mirror_.target)));
  std::vector<ValueView> row(mirror_.schema.columns.size());
  while (rows.step()) {
    for (int i = 0; i < std::ssize(row); ++i) row[i] = rows.column(i);
    take(row);
  }
}

void Target::put_all(const std::function<bool(Row)>& wanted) {
  scan_mirror([&](Row row) {
    if (!wanted || wanted(row)) put(row);
  });
}

void Target::rebuild(bool prune) {
  sqlite::Connection& connection = turn_.connection();
  connection.execute("DROP TABLE IF EXISTS " + keys_);
  if (!plan_.keeps_key()) {
    const std::string from_key = join(numbered("s", source_key_width()));
    Names to_key = numbered("t", plan_.key().size());
    const std::string to_names = join(to_key);
    // With the target's types, so that keys are equal here exactly when they are there.
    for (std::size_t i = 0; i < to_key.size(); ++i) {
      to_key[i] += ' ' + plan_.columns()[plan_.key()[i]].declared_type;
    }
    connection.execute(
        fmt::format("CREATE TABLE {0} ({1}, {2}); CREATE {4}INDEX {0}_source ON {0} ({1}); "
                    "CREATE INDEX {0}_target ON {0} ({3})",
                    keys_, from_key, join(to_key), to_names, mirror_.is_bag() ? "" : "UNIQUE "));
  }
  put_all();
  if (prune) remove_strays();
}

void Target::remove_strays() {
  const Names given = numbered("t", plan_.key().size());
  Names equalities;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Plan::TargetColumn& column = plan_.columns()[plan_.key()[i]];
    equalities.push_back(fmt::format(
        "known.{} IS stored.{}",
        plan_.keeps_key() ? quote(mirror_.schema.columns[column.copies.value()].name) : given[i],
        quote(column.name)));
  }
  turn_.connection().execute(fmt::format(
      "DELETE FROM {} AS stored WHERE NOT EXISTS (SELECT 1 FROM {} known WHERE {})", table_,
      plan_.keeps_key() ? quote(mirror_.target) : keys_, join(equalities, " AND ")));
}

}  // namespace millrace::stream
