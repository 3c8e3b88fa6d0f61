#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"
#include "platform/sqlite.h"

namespace millrace::stats {

// An embedded table as its file defines it, without Millrace's own columns.
struct Layout {
  std::vector<Column> columns;
  std::optional<std::size_t> time_column;
  std::optional<std::size_t> key_column;  // if it alone is the primary key
  // What to call the row id. Empty if there is none, or if rows can go without the update hook
  // being called. Such a table is only counted, and anew after each commit.
  std::string rowid;
  std::int64_t checksum = 0;  // of the definition
};

// Whether it is Millrace's or SQLite's.
bool is_internal_name(std::string_view name);

// Nothing if there is no such table.
std::optional<Layout> read_layout(sqlite::Connection& file, std::string_view table);

std::vector<std::string> list_user_tables(sqlite::Connection& file);

}  // namespace millrace::stats
