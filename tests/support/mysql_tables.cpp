#include "support/mysql_tables.h"

#include <array>

#include "core/text.h"
#include "support/failure.h"
#include "support/pattern.h"

namespace millrace::harness {
namespace {

struct MysqlReading {
  std::string_view types = ".*";
  Kind kind = Kind::kExact;
  std::string_view expression = "{}";
};

// Arithmetic drops ZEROFILL's padding, and shows more than six digits of a FLOAT.
constexpr auto kMysqlReadings = std::to_array<MysqlReading>({
    {"(tiny|small|medium|big)?int|year|bit", Kind::kExact, "{} + 0"},
    {"decimal", Kind::kDecimal},
    {"float", Kind::kFloat, "{} + 0e0"},
    {"double", Kind::kDouble, "{} + 0e0"},
    {"time|datetime|timestamp", Kind::kClock},
    {"json", Kind::kJson},
    {".*(binary|blob|point|linestring|polygon)|geom.*|vector", Kind::kExact,
     "CONCAT('X''', LOWER(HEX({})), '''')"},
});

MysqlReading mysql_reading_of(std::string_view type) {
  for (const MysqlReading& reading : kMysqlReadings) {
    if (matches_whole(type, reading.types)) return reading;
  }
  return {};
}

}  // namespace

std::vector<std::string> mysql_table_names(SqlClient& client) {
  std::vector<std::string> names;
  for (const Row& row : client.run("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")) {
    names.push_back(row[0].value());
  }
  return names;
}

SourceTable read_mysql_table(SqlClient& client, const std::string& name) {
  client.run("SET time_zone = '+00:00', sql_mode = 'NO_BACKSLASH_ESCAPES'");
  SourceTable table;
  std::vector<std::string> expressions;
  for (const Row& row : client.run(fmt::format(
           "SELECT column_name, data_type FROM information_schema.columns "
           "WHERE table_schema = DATABASE() AND table_name = {} ORDER BY ordinal_position",
           quote(name, '\'')))) {
    const MysqlReading reading = mysql_reading_of(row[1].value());
    table.columns.push_back({row[0].value(), reading.kind});
    expressions.push_back(
        fmt::format(fmt::runtime(reading.expression), quote(row[0].value(), '`')));
  }
  table.rows = client.run(fmt::format("SELECT {} FROM {}", join(expressions), quote(name, '`')));
  return table;
}

}  // namespace millrace::harness
