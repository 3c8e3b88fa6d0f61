#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sql/session.h"

namespace millrace::sync {

struct TableStatus {
  std::string name;
  std::string state;
  std::int64_t rows_copied = 0;
  std::int64_t rows_estimated = 0;
  std::optional<std::int64_t> eta_seconds;
  std::string note;

  bool is_loading() const {
    return state == "WAITING" || state == "COPYING" || state == "CATCHING_UP";
  }
};

// The job, as its status tables have it.
struct Status {
  bool finished = false;
  std::string health;
  std::string error;
  std::string waiting_for;
  std::string slot;
  std::optional<std::int64_t> lag_seconds;
  std::int64_t rows = 0;  // copied or changed, ever
  std::vector<TableStatus> tables;
};

// Of the one job that there is.
Status read_status(sql::Session& session);

}  // namespace millrace::sync
