#include "support/random_table.h"

#include <fmt/core.h>

#include <utility>

namespace millrace::harness {
namespace {

constexpr int kFirstRows = 200;
constexpr std::size_t kColumnsMax = 8;
// Wider than any integer that a column held before it became text.
constexpr int kTextWidth = 12;

}  // namespace

RandomTable::RandomTable(std::string name, Shape shape, Dialect dialect, RandomValues& random)
    : name_(std::move(name)),
      shape_(shape),
      postgres_(dialect == Dialect::kPostgres),
      random_(random) {}

std::string RandomTable::create() {
  const bool keyed = shape_ == Shape::kKeyed;
  std::string sql =
      fmt::format("CREATE TABLE {} (id int {}, a int, b int);", name_, keyed ? "PRIMARY KEY" : "");
  if (postgres_ && !keyed) sql += fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL;", name_);
  last_id_ = kFirstRows;
  return sql + fmt::format("INSERT INTO {} SELECT {}, g % 3, NULL FROM {} WHERE g <= {}", name_,
                           keyed ? "g" : "g % 20",
                           postgres_ ? "generate_series(1, 1000) g" : "series.numbers", kFirstRows);
}

std::string RandomTable::write() {
  const int id = random_.between(1, last_id_);
  switch (random_.between(0, 4)) {
    case 0: return fmt::format("DELETE FROM {} WHERE id = {}", name_, id);
    case 1: return fmt::format("UPDATE {} SET id = {} WHERE id = {}", name_, ++last_id_, id);
    case 2: return insert();
    default: break;
  }
  const Column& column = any_column();
  return fmt::format("UPDATE {} SET {} = {} WHERE id % 17 = {}", name_, column.name,
                     value_for(column), id % 17);
}

std::string RandomTable::alter() {
  switch (random_.between(0, 15)) {
    case 0: return fmt::format("TRUNCATE TABLE {}; {}", name_, insert());
    case 1: return fmt::format("CREATE INDEX {} ON {} (id)", fresh_name(), name_);
    case 2: return swap_by_rename();
    case 3:
    case 4:
    case 5: return rename_column();
    case 6:
    case 7:
    case 8: return retype_column();
    default: break;
  }
  const bool drop = columns_.size() == kColumnsMax || (columns_.size() > 1 && random_.one_in(3));
  return drop ? drop_column() : add_column();
}

RandomTable::Column& RandomTable::any_column() {
  return columns_[random_.between(0, static_cast<int>(columns_.size()) - 1)];
}

std::string RandomTable::value_for(const Column& column) {
  if (random_.one_in(5)) return "NULL";
  const int number = random_.between(0, 99);
  return column.is_text ? fmt::format("'v{}'", number) : std::to_string(number);
}

std::string RandomTable::fresh_name() { return fmt::format("{}_{}", name_, ++last_name_); }

std::string RandomTable::insert() {
  std::string names = "id";
  std::string values = std::to_string(++last_id_);
  for (const Column& column : columns_) {
    if (random_.one_in(4)) continue;
    names += ", " + column.name;
    values += ", " + value_for(column);
  }
  if (shape_ == Shape::kKeyless) values = fmt::format("{0}), ({0}", values);
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", name_, names, values);
}

std::string RandomTable::add_column() {
  columns_.push_back({fresh_name(), random_.one_in(2), kTextWidth});
  const Column& column = columns_.back();
  std::string definition = column.is_text ? fmt::format("varchar({})", column.width) : "int";
  if (postgres_ && !column.is_text && random_.one_in(3)) {
    definition += " DEFAULT random() * 99";
  } else if (random_.one_in(2)) {
    definition += " DEFAULT " + value_for(column);
  }
  if (!postgres_) definition += random_.pick({"", " FIRST", " AFTER id"});
  return fmt::format("ALTER TABLE {} ADD {} {}", name_, column.name, definition);
}

std::string RandomTable::drop_column() {
  std::swap(any_column(), columns_.back());
  std::string sql = fmt::format("ALTER TABLE {} DROP {}", name_, columns_.back().name);
  columns_.pop_back();
  return sql;
}

std::string RandomTable::rename_column() {
  Column& column = any_column();
  const std::string old_name = std::exchange(column.name, fresh_name());
  return fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", name_, old_name, column.name);
}

std::string RandomTable::retype_column() {
  Column& column = any_column();
  column.is_text = column.is_text || random_.one_in(2);
  column.width += kTextWidth;
  const std::string type = column.is_text ? fmt::format("varchar({})", column.width) : "bigint";
  if (!postgres_) return fmt::format("ALTER TABLE {} MODIFY {} {}", name_, column.name, type);
  return fmt::format("ALTER TABLE {} ALTER {} TYPE {}", name_, column.name, type);
}

std::string RandomTable::swap_by_rename() {
  if (!postgres_) {
    return fmt::format(
        "CREATE TABLE spare_new LIKE {0}; INSERT INTO spare_new SELECT * FROM {0} WHERE id % 9 > 0;"
        "RENAME TABLE {0} TO spare_old, spare_new TO {0}; DROP TABLE spare_old",
        name_);
  }
  return fmt::format(
      "CREATE TABLE spare_new (LIKE {0} INCLUDING ALL); ALTER TABLE spare_new REPLICA IDENTITY {1};"
      "INSERT INTO spare_new SELECT * FROM {0} WHERE id % 9 > 0;"
      "DROP TABLE {0}; ALTER TABLE spare_new RENAME TO {0}",
      name_, shape_ == Shape::kKeyed ? "DEFAULT" : "FULL");
}

}  // namespace millrace::harness
