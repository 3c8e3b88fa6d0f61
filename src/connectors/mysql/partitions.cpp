#include "connectors/mysql/partitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <set>

#include "connectors/mysql/column_definition.h"
#include "connectors/mysql/constants.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::int64_t kToDaysOfEpoch = 719'528;
constexpr std::int64_t kToDaysMin = 366;        // 0001-01-01
constexpr std::int64_t kToDaysMax = 3'652'424;  // 9999-12-31
constexpr std::int64_t kSecondsInDay = 86'400;

std::string date_of_day(std::int64_t day) {
  if (day < kToDaysMin || day > kToDaysMax) return {};
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(day - kToDaysOfEpoch))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

// The first moment for which the function gives `number`. Empty if there is none.
std::string first_moment(const std::string& function, std::int64_t number) {
  if (function == "year") return fmt::format("{:04}-01-01", number);
  if (function == "to_days") return date_of_day(number);
  if (number <= 0) return {};
  const std::int64_t second = number % kSecondsInDay;
  return fmt::format("{} {:02}:{:02}:{:02}", date_of_day(kToDaysOfEpoch + number / kSecondsInDay),
                     second / 3600, second / 60 % 60, second % 60);
}

// The column's value at which a range ends, or that a list has.
std::optional<Value> take_limit(Tokens& in, const std::string& function, const Column& column) {
  const TypeKind kind = column.type.kind;
  const bool is_day = function == "to_days" && in.accept({"TO_DAYS", "("});
  const Constant constant = take_constant(in);
  if (is_day && !in.accept(")")) return std::nullopt;
  if (constant.kind != Constant::Kind::kNumber && constant.kind != Constant::Kind::kString) {
    return std::nullopt;
  }
  const auto number = parse_number<std::int64_t>(constant.text);
  if (kind == TypeKind::kInteger) {
    return number && function.empty() ? std::optional(Value::integer(*number)) : std::nullopt;
  }
  if ((kind == TypeKind::kTimestampTz) != (function == "unix_timestamp")) return std::nullopt;
  if (is_day) return moment_value(constant.text.substr(0, constant.text.find(' ')), kind);
  if (function.empty()) return moment_value(constant.text, kind);
  return number ? moment_value(first_moment(function, *number), kind) : std::nullopt;
}

std::vector<Bound> list_bounds(std::string_view values, const Column& column) {
  Tokens in(values);
  Bound bound{column.name};
  do {
    // A destination may have NULL in place of a zero date, which is in another partition.
    if (column.type.kind == TypeKind::kInteger && in.accept("NULL")) {
      bound.among.emplace_back();
      continue;
    }
    std::optional<Value> value = take_limit(in, "", column);
    if (!value) return {};
    bound.among.push_back(std::move(*value));
  } while (in.accept(","));
  return in.at_end() ? std::vector{bound} : std::vector<Bound>();
}

std::string values_of(const Partitioning& partitioning, const Partition& partition) {
  const auto found = partitioning.values.find(partition.id);
  return found == partitioning.values.end() ? "" : found->second;
}

void set_range_bounds(const Partitioning& partitioning, const Column& column,
                      std::vector<Partition>& partitions) {
  Bound bound{.column = column.name, .takes_null = true};
  for (Partition& partition : partitions) {
    const std::string values = values_of(partitioning, partition);
    Tokens in(values);
    const bool open = in.accept("MAXVALUE");
    bound.to = open ? std::nullopt : take_limit(in, partitioning.function, column);
    if (!in.at_end()) bound.to.reset();
    if ((bound.from || bound.takes_null) && (bound.to || open)) partition.bounds = {bound};
    bound = {.column = column.name, .from = bound.to};
  }
}

// Takes a parenthesis, and returns what is inside as SQL.
std::string take_enclosed(Tokens& in) {
  if (!in.accept("(")) return in.take().text;
  std::string sql;
  for (int depth = 1; !in.at_end();) {
    const Token token = in.take();
    depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    if (depth == 0) break;
    sql += (token.kind == Token::Kind::kString ? quote(token.text, '\'') : token.text) + ' ';
  }
  return sql;
}

// Adds each value of a list, in a spelling that does not depend on spaces.
void add_listed(std::string_view values, std::set<std::string>& listed) {
  Tokens in(values);
  do {
    std::string value;
    for (int depth = 0; !in.at_end() && (depth > 0 || !in.peek().is(","));) {
      const Token token = in.take();
      depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
      value += token.kind == Token::Kind::kString ? quote(token.text, '\'') : token.text + ' ';
    }
    listed.insert(std::move(value));
  } while (in.accept(","));
}

// The server deletes, without a word, the rows whose values no reorganized list has any more.
// `old` is empty if the partitions are not known.
bool may_drop_values(Tokens in, const Partitioning& partitioning,
                     const std::vector<Partition>& old) {
  std::set<std::string> kept;
  while (!in.at_end()) {
    if (in.accept({"VALUES", "IN"})) {
      add_listed(take_enclosed(in), kept);
    } else if (in.take().is("PARTITION")) {
      in.take();
      if (in.accept("DEFAULT")) return false;
    }
  }
  std::set<std::string> had;
  for (const Partition& partition : old) add_listed(values_of(partitioning, partition), had);
  return !kept.empty() && (old.empty() || !std::ranges::includes(kept, had));
}

class PartitionReplay {
 public:
  PartitionReplay(Tokens& in, Partitioning& partitioning, SchemaChange& change)
      : in_(in), partitioning_(partitioning), change_(change), all_(change.schema.partitions) {}

  bool run() {
    if (in_.accept({"ADD", "PARTITION"})) {
      insert_defined(all_.size());
    } else if (in_.accept({"REORGANIZE", "PARTITION"})) {
      reorganize();
    } else if (in_.accept({"DROP", "PARTITION"})) {
      empty_named();
      erase(change_.emptied);
    } else if (in_.accept({"TRUNCATE", "PARTITION"})) {
      empty_named();
    } else if (in_.accept({"EXCHANGE", "PARTITION"})) {
      empty_named();
      change_.to_copy = change_.emptied;
      // Rows that were not validated may lie outside the bounds.
      skip_until(in_, {"WITHOUT"});
      if (!in_.at_end()) change_.copy_again = "a partition was exchanged without validation";
    } else if (in_.accept({"PARTITION", "BY"}) || in_.accept({"REMOVE", "PARTITIONING"}) ||
               in_.accept({"COALESCE", "PARTITION"})) {
      forget_all();
    } else if (!in_.accept({"ANALYZE", "PARTITION"}) && !in_.accept({"CHECK", "PARTITION"}) &&
               !in_.accept({"OPTIMIZE", "PARTITION"}) && !in_.accept({"REBUILD", "PARTITION"})) {
      return false;
    }
    while (!in_.at_end()) in_.skip();
    return true;
  }

 private:
  auto find(const std::string& name) {
    return std::ranges::find_if(
        all_, [&](const Partition& partition) { return equals_ignoring_case(partition.id, name); });
  }

  void forget_all() {
    all_.clear();
    partitioning_ = {};
  }

  // Empty if one of them is unknown.
  std::vector<Partition> take_named() {
    in_.accept_any({"NO_WRITE_TO_BINLOG", "LOCAL"});
    in_.accept({"IF", "EXISTS"});
    if (in_.accept("ALL")) return all_;
    std::vector<Partition> named;
    do {
      const auto found = find(in_.take().text);
      if (found == all_.end()) return {};
      named.push_back(*found);
    } while (in_.accept(","));
    return named;
  }

  void empty_named() {
    change_.emptied = take_named();
    if (change_.emptied.empty()) change_.copy_again = "a partition of unknown bounds lost its rows";
  }

  void erase(const std::vector<Partition>& gone) {
    for (const Partition& partition : gone) {
      std::erase(all_, partition);
      partitioning_.values.erase(partition.id);
    }
  }

  void reorganize() {
    const std::vector<Partition> old = take_named();
    if (may_drop_values(in_, partitioning_, old)) {
      change_.copy_again = "its partitions were reorganized into lists that may lack some values";
    }
    if (old.empty() || !in_.accept("INTO")) return forget_all();
    const std::size_t place = std::ranges::find_first_of(all_, old) - all_.begin();
    erase(old);
    insert_defined(place);
  }

  void insert_defined(std::size_t place) {
    in_.accept({"IF", "NOT", "EXISTS"});
    if (all_.empty() || !in_.accept("(")) return forget_all();
    do {
      in_.accept("PARTITION");
      const std::string name = in_.take().text;
      if (find(name) != all_.end()) return forget_all();
      all_.insert(all_.begin() + static_cast<std::ptrdiff_t>(place++),
                  make_partition(change_.schema.name, name));
      if (in_.accept({"VALUES", "LESS", "THAN"}) || in_.accept({"VALUES", "IN"})) {
        partitioning_.values[name] = take_enclosed(in_);
      }
      skip_until(in_, {",", ")"});
    } while (in_.accept(","));
  }

  Tokens& in_;
  Partitioning& partitioning_;
  SchemaChange& change_;
  std::vector<Partition>& all_;
};

}  // namespace

Partitioning describe_partitioning(std::string_view method, std::string_view expression) {
  Partitioning found{to_lower(method.substr(0, method.find(' ')))};
  Tokens in(expression);
  for (const std::string_view function : {"to_days", "year", "unix_timestamp"}) {
    if (found.method == "range" && in.accept({function, "("})) found.function = function;
  }
  found.column = in.take().text;
  const bool plain = (found.function.empty() || in.accept(")")) && in.at_end();
  return plain && (found.method == "range" || found.method == "list") ? found : Partitioning();
}

Partition make_partition(const TableName& table, const std::string& name) {
  return {.id = name, .name = {table.schema, table.table + '#' + name}};
}

void set_bounds(const Partitioning& partitioning, TableSchema& schema) {
  for (Partition& partition : schema.partitions) partition.bounds.clear();
  const auto column = std::ranges::find_if(schema.columns, [&](const Column& candidate) {
    return equals_ignoring_case(candidate.name, partitioning.column);
  });
  if (column == schema.columns.end()) return;
  if (partitioning.method == "range") {
    return set_range_bounds(partitioning, *column, schema.partitions);
  }
  // MariaDB's DEFAULT partition keeps the rows that it had before a list of their values was added.
  const auto may_be_default = [&](const Partition& partition) {
    const std::string values = values_of(partitioning, partition);
    return values.empty() || Tokens(values).accept("DEFAULT");
  };
  if (std::ranges::any_of(schema.partitions, may_be_default)) return;
  for (Partition& partition : schema.partitions) {
    partition.bounds = list_bounds(values_of(partitioning, partition), *column);
  }
}

bool replay_partition_clause(Tokens& in, Partitioning& partitioning, SchemaChange& change) {
  return PartitionReplay(in, partitioning, change).run();
}

}  // namespace millrace::mysql_source
