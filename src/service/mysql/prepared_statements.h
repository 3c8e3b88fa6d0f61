#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "service/mysql/binary_values.h"
#include "service/mysql/server_limits.h"

namespace millrace::mysql {

// One connection's prepared statements. Each is only its text, and is planned anew for every run.
// A reader is given just after the command byte.
class PreparedStatements {
 public:
  struct Call {
    std::string_view text;  // lasts until the statement is closed
    std::vector<Value> parameters;
  };

  explicit PreparedStatements(const Limits& limits) : limits_(limits) {}

  std::uint32_t add(std::string_view text, std::size_t parameter_count);
  Call read_call(PayloadReader& in);
  void reset(PayloadReader& in);
  // The protocol has no answer to these two, so they refuse nothing. A fault shows at the next run.
  void add_long_data(PayloadReader& in);
  void close(PayloadReader& in);
  void clear();

 private:
  struct Prepared {
    std::string text;
    std::size_t parameter_count = 0;
    std::vector<ParameterType> types;  // a client sends them only when they change
    std::map<std::size_t, std::string> long_data;
    bool long_data_refused = false;
  };

  Prepared& find(PayloadReader& in);
  std::map<std::size_t, std::string> take_long_data(Prepared& statement);
  static void read_types(PayloadReader& in, Prepared& statement);

  Limits limits_;
  std::map<std::uint32_t, Prepared> statements_;
  std::uint32_t last_id_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace millrace::mysql
