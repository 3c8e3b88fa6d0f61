#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/iceberg/schema.h"
#include "core/followed_table.h"

namespace millrace::iceberg::destination {

// A set of rows with one schema: a table's own, its shadow, or what an audit expects.
struct Sheet {
  std::int64_t id = 0;
  Schema schema;                 // its fields are in the order of the job's rows
  std::vector<std::size_t> key;  // empty for a bag
  bool stays_local = false;      // its rows never go to a file
  bool operator==(const Sheet&) const = default;
};

// A snapshot, or the lack of one.
struct Head {
  std::optional<std::int64_t> snapshot;
  std::int64_t sequence = 0;
  bool operator==(const Head&) const = default;
};

// What a job knows of one Iceberg table.
struct Target {
  TableName name;
  std::optional<TableId> table;  // none once the job has let go, until that is published
  Sheet rows;
  std::optional<Sheet> shadow;
  std::optional<Sheet> expected;
  int last_column_id = 0;

  // The table, as it was last seen.
  std::string uuid;  // empty until it exists
  Head head;
  std::int64_t publications = 0;  // the table counts them too, and so tells whether one has landed
  int last_table_column_id = 0;
  std::string missing_file;  // staged, and then removed by someone else
  bool is_indexed = true;    // the index has the files of `head`
  bool is_frozen = false;    // it or its staging was lost, and `rows` says nothing of it yet

  // What the next publication must do.
  bool is_dirty = false;
  bool is_urgent = false;
  bool replaces_all = false;  // `rows` has none of the table's files
  bool only_compacts = false;
  Head intended;        // by the last attempt
  std::string attempt;  // random; tells this publication from that of a copy of the staging file

  bool is_loading = false;
  bool was_just_loaded = false;
  bool is_followed = true;  // false for a table that is set aside, whose fate no longer matters

  bool operator==(const Target&) const = default;
  void touch() {
    is_dirty = true;
    only_compacts = false;
  }
};

std::string encode_target(const Target& target);
Target decode_target(std::string_view text);

}  // namespace millrace::iceberg::destination
