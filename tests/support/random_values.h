#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "support/sql_client.h"

namespace millrace::harness {

// Values as plain text, with the extremes far more often than chance would give them.
// One seed gives one sequence.
class RandomValues {
 public:
  explicit RandomValues(std::uint64_t seed) : engine_(seed) {}

  bool one_in(unsigned n) { return engine_() % n == 0; }
  int between(int lowest, int highest);
  std::string pick(std::initializer_list<std::string> choices);
  // From `fewest` to `most` results of `make`, with the separator between.
  std::string several(int fewest, int most, std::string_view separator,
                      const std::function<std::string()>& make);

  std::string unsigned_integer(int bits);
  std::string signed_integer(int bits);
  std::string decimal(int precision, int scale);
  // Finite, and otherwise of any bit pattern.
  std::string real32();
  std::string real64();

  std::string date(int first_year, int last_year);
  // Hours up to `most_hours`, and six digits of a second.
  std::string clock(int most_hours = 23);

  std::string bytes(int fewest, int most);
  // UTF-8 from many scripts, with control characters but no NUL.
  std::string text(int most_characters);
  std::string json(int depth);
  std::string uuid();
  std::string ipv4();
  std::string ipv6();

 private:
  std::string digits(int most);
  std::string json_string();

  std::mt19937_64 engine_;
};

struct RandomColumn {
  std::string type;
  std::function<std::string()> expression;  // new SQL for a value, on each call
};

// The values that PostgreSQL cannot hold: zero dates, the year 0, and NULs in text.
enum class MysqlOddities : std::uint8_t { kIncluded, kLeftOut };

// Every type of the server. The columns keep a reference to `random`.
std::vector<RandomColumn> random_mysql_columns(RandomValues& random, SqlClient& server,
                                               MysqlOddities oddities);
// Also creates the user-defined types that it names.
std::vector<RandomColumn> random_postgres_columns(RandomValues& random, SqlClient& server);

}  // namespace millrace::harness
