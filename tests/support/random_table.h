#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/random_values.h"

namespace millrace::harness {

enum class Dialect : std::uint8_t { kPostgres, kMysql };

// Makes random statements for one table. Each is valid if all the earlier ones were run, in order.
class RandomTable {
 public:
  enum class Shape : std::uint8_t { kKeyed, kKeyless };

  RandomTable(std::string name, Shape shape, Dialect dialect, RandomValues& random);

  // Creates the table, with rows.
  std::string create();
  std::string write();
  std::string alter();

 private:
  struct Column {
    std::string name;
    bool is_text = false;
    int width = 0;  // of text
  };

  Column& any_column();
  std::string value_for(const Column& column);
  std::string fresh_name();

  std::string insert();
  std::string add_column();
  std::string drop_column();
  std::string rename_column();
  std::string retype_column();
  std::string swap_by_rename();

  std::string name_;
  Shape shape_;
  bool postgres_;
  RandomValues& random_;
  std::vector<Column> columns_{{"a"}, {"b"}};  // besides `id`
  int last_id_ = 0;
  int last_name_ = 0;
};

}  // namespace millrace::harness
