#include "connectors/postgres/table_extras.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace millrace::postgres {
namespace {

using ExtraKind = TableExtra::Kind;

// An identity column has its sequence by an internal dependency, and a serial one by its default.
constexpr const char* kColumnExtrasSql = R"(
    SELECT a.attname, a.attnotnull, pg_get_expr(d.adbin, d.adrelid), a.attgenerated <> '',
           s.seqrelid::regclass, has_sequence_privilege(s.seqrelid, 'SELECT'), s.seqincrement,
           s.seqmin, s.seqmax,
           a.attidentity <> '' OR pg_get_expr(d.adbin, d.adrelid) =
             format('nextval(%L::regclass)', s.seqrelid::regclass)
    FROM pg_attribute a
    LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    LEFT JOIN LATERAL (
      SELECT * FROM pg_sequence WHERE seqrelid IN (
        SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'i'
          AND refclassid = classid AND refobjid = a.attrelid AND refobjsubid = a.attnum
        UNION ALL
        SELECT refobjid FROM pg_depend WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid
          AND refclassid = 'pg_class'::regclass)
      LIMIT 1) s ON true
    WHERE a.attrelid = {} AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)";

// Only those that no constraint stands for. The definition is cut after the table's name.
constexpr const char* kIndexExtrasSql = R"(
    SELECT c.relname, i.indisunique, i.indisreplident,
           substr(pg_get_indexdef(c.oid), length(format('CREATE %sINDEX %I ON %s%s ',
             CASE WHEN i.indisunique THEN 'UNIQUE ' END, c.relname,
             CASE WHEN c.relkind = 'I' THEN 'ONLY ' END, i.indrelid::regclass)) + 1), {1}
    FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
    WHERE i.indrelid = {0} AND i.indisvalid AND NOT EXISTS (
      SELECT FROM pg_constraint WHERE conindid = c.oid AND contype IN ('p', 'u', 'x'))
    ORDER BY 1)";

constexpr const char* kIndexColumnsSql =
    "ARRAY(SELECT DISTINCT refobjsubid::int2 FROM pg_depend WHERE classid = 'pg_class'::regclass "
    "AND objid = {} AND refclassid = classid AND refobjsubid > 0)";

// A foreign key to a partitioned table has a child constraint for each partition.
constexpr const char* kConstraintExtrasSql = R"(
    SELECT k.conname, k.contype, pg_get_constraintdef(k.oid), k.condeferrable, {1}, n.nspname,
           p.relname, {2}
    FROM pg_constraint k
    LEFT JOIN pg_class p ON p.oid = k.confrelid LEFT JOIN pg_namespace n ON n.oid = p.relnamespace
    WHERE k.conrelid = {0} AND k.contype IN ('p', 'u', 'x', 'c', 'f') AND k.conparentid = 0
    ORDER BY 1)";

// The names of the columns with these numbers, in hex since they may hold commas.
std::string column_names_sql(std::string_view table, std::string_view numbers) {
  return fmt::format(
      "(SELECT string_agg(encode(convert_to(attname, 'UTF8'), 'hex'), ',' ORDER BY place) "
      "FROM unnest({}) WITH ORDINALITY u (number, place) "
      "JOIN pg_attribute ON attrelid = {} AND attnum = number)",
      numbers, table);
}

std::vector<std::string> column_names_in(const std::string& list) {
  std::vector<std::string> names;
  for (const std::string_view hex : split_unquoted(list, ',')) {
    if (!hex.empty()) append_from_hex(names.emplace_back(), hex);
  }
  return names;
}

// What follows the parenthesis that closes the parent's columns.
std::string foreign_key_actions(std::string_view definition) {
  bool in_name = false;
  int lists = 0;
  for (std::size_t i = 0; i < definition.size(); ++i) {
    if (definition[i] == '"') in_name = !in_name;
    if (!in_name && definition[i] == ')' && ++lists == 2)
      return std::string(trim(definition.substr(i + 1)));
  }
  return "";
}

class ExtrasReader {
 public:
  ExtrasReader(Connection& connection, const TableSchema& schema)
      : connection_(connection),
        schema_(schema),
        table_(literal(sql_name(schema.name)) + "::regclass") {
    for (const std::size_t index : schema.key) key_.insert(schema.columns[index].name);
  }

  TableExtras read() && {
    for (const TextRow& row : connection_.query(fmt::format(kColumnExtrasSql, table_)))
      add_column(row);
    const std::string indexed = column_names_sql(table_, fmt::format(kIndexColumnsSql, "c.oid"));
    for (const TextRow& row : connection_.query(fmt::format(kIndexExtrasSql, table_, indexed)))
      add_index(row);
    const std::string constrained =
        column_names_sql(table_, fmt::format("k.conkey || CASE WHEN k.contype = 'x' THEN {} END",
                                             fmt::format(kIndexColumnsSql, "k.conindid")));
    for (const TextRow& row : connection_.query(fmt::format(
             kConstraintExtrasSql, table_, constrained, column_names_sql("p.oid", "k.confkey")))) {
      add_constraint(row);
    }
    return std::move(extras_);
  }

 private:
  void add_column(const TextRow& row) {
    const std::string name = row.text(0);
    const auto add = [&](ExtraKind kind, std::string clause) {
      extras_.parts.push_back({kind, name, {name}, std::move(clause)});
    };
    if (row.flag(1) && !key_.contains(name)) add(ExtraKind::kNotNull, "");
    if (row.flag(3)) {
      add(ExtraKind::kOther, fmt::format("{} GENERATED ALWAYS AS ({})", quote(name), row.text(2)));
      return;
    }
    const auto last = row.is_null(4) ? std::nullopt : last_value(row);
    if (last) extras_.counters[name] = *last;
    if (row.flag(9)) {
      add(ExtraKind::kCounter, sequence_options(row, last));
    } else if (!row.is_null(2)) {
      add(ExtraKind::kDefault, row.text(2));
    }
  }

  std::optional<std::int64_t> last_value(const TextRow& column) {
    const std::string sequence = column.text(4);
    const std::int64_t step = column.integer(6);
    if (column.flag(5)) {
      return number_from(
          fmt::format("SELECT last_value::numeric - CASE WHEN is_called THEN 0 ELSE {} END FROM {}",
                      step, sequence));
    }
    if (!schema_.find_column(column.text(0))) return std::nullopt;
    extras_.warnings.push_back(fmt::format(
        "the account may not read the sequence {}, so only the values in {}.{} were counted. "
        "Those of deleted rows may be given out again.",
        sequence, schema_.name.qualified(), column.text(0)));
    if (!column.flag(9)) return std::nullopt;
    return number_from(fmt::format("SELECT {}({}) FROM {}", step > 0 ? "max" : "min",
                                   quote(column.text(0)), sql_name(schema_.name)));
  }

  std::optional<std::int64_t> number_from(const std::string& sql) {
    return parse_number<std::int64_t>(connection_.query_row(sql).text(0));
  }

  static std::string sequence_options(const TextRow& column, std::optional<std::int64_t> last) {
    const std::int64_t step = column.integer(6);
    std::int64_t next = column.integer(step > 0 ? 7 : 8);
    if (last && __builtin_add_overflow(*last, step, &next)) next = *last;
    std::string options = fmt::format("START WITH {}", next);
    if (step != 1) options += fmt::format(" INCREMENT BY {}", step);
    if (step < 0 || column.integer(7) != 1)
      options += fmt::format(" MINVALUE {} MAXVALUE {}", column.text(7), column.text(8));
    return options;
  }

  void add_index(const TextRow& row) {
    constexpr std::string_view kUsualMethod = "USING btree ";
    const std::vector<std::string> columns = column_names_in(row.text(4));
    if (row.flag(2) && is_key(columns)) return;
    std::string clause = row.text(3);
    if (clause.starts_with(kUsualMethod)) clause.erase(0, kUsualMethod.size());
    extras_.parts.push_back(
        {row.flag(1) ? ExtraKind::kUniqueIndex : ExtraKind::kIndex, row.text(0), columns, clause});
  }

  void add_constraint(const TextRow& row) {
    constexpr std::string_view kPrimary = "PRIMARY KEY";
    const std::string type = row.text(1);
    TableExtra part{ExtraKind::kConstraint, row.text(0), column_names_in(row.text(4)), row.text(2)};
    if ((type == "p" || type == "u") && !row.flag(3) && is_key(part.columns)) return;
    // The copy's primary key is then the source's replica identity.
    if (type == "p" && !key_.empty()) part.clause.replace(0, kPrimary.size(), "UNIQUE");
    if (type == "f") {
      part.kind = ExtraKind::kForeignKey;
      part.clause = foreign_key_actions(part.clause);
      part.parent = {row.text(5), row.text(6)};
      part.parent_columns = column_names_in(row.text(7));
    }
    extras_.parts.push_back(std::move(part));
  }

  bool is_key(const std::vector<std::string>& columns) const {
    return std::set(columns.begin(), columns.end()) == key_;
  }

  Connection& connection_;
  const TableSchema& schema_;
  const std::string table_;
  std::set<std::string> key_;
  TableExtras extras_;
};

}  // namespace

TableExtras read_extras(Connection& connection, const TableSchema& schema) {
  return ExtrasReader(connection, schema).read();
}

}  // namespace millrace::postgres
