#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/session.h"

namespace millrace::sql {

// A statement's whole result, for the service's own questions about its status.
struct Answer {
  struct Row {
    std::vector<Value> cells;

    // Empty if it is NULL.
    std::string text(std::size_t column) const;
    // Nothing unless it is an integer.
    std::optional<std::int64_t> number(std::size_t column) const;
  };

  std::vector<std::string> names;
  std::vector<Row> rows;
};

Answer ask(Session& session, std::string_view statement,
           std::initializer_list<Value> parameters = {});

}  // namespace millrace::sql
