#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/log_settings.h"
#include "core/source.h"

// What the catalog says of a table, and whether that lets a job follow it.
namespace millrace::postgres {

// The table itself, or a partition of it that holds rows.
struct Member {
  TableName name;
  char kind = 'r';      // pg_class.relkind
  char identity = 'd';  // pg_class.relreplident
  bool logged = true;
  std::vector<std::string> key;  // of its replica identity index, or else its primary key
  // For each level above it: the column that it is partitioned by, if it is just one and is
  // compared in the usual way, and the FOR VALUES clause.
  std::vector<std::pair<std::string, std::string>> bounds;
  bool deferrable = false;
  bool has_primary_key = false;
  bool keys_may_tie = false;  // the columns' collation equates keys that the index tells apart
};

enum class Published : std::uint8_t { kNo, kInPart, kWhole };

struct TableFacts {
  TableSchema schema;  // with no key yet
  Member self;
  std::vector<Member> leaves;
  std::vector<std::string> unlogged_columns;  // generated ones that the log lacks
  std::string owner;
  bool readable = false;
  bool owned = false;
  bool filtered_by_policy = false;
  Published published = Published::kNo;
};

SourceTable judge_table(TableFacts facts, const Server& server, const LogSettings& log);

}  // namespace millrace::postgres
