#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"

// Version 1 of the pgoutput format, with values as text.
namespace millrace::postgres::pgoutput {

struct RelationColumn {
  std::string name;
  std::uint32_t type_oid = 0;
  std::int32_t type_modifier = -1;
  bool in_identity = false;
};

struct Field {
  enum class Kind : char { kNull = 'n', kUnchanged = 'u', kText = 't' };
  Kind kind = Kind::kNull;
  std::string_view text;
};

// Only the members of its type are set. Reused, so that a row costs no allocation.
struct Message {
  enum class Type : char {
    kBegin = 'B',     // xid, commit_time, commit_lsn
    kCommit = 'C',    // end_lsn
    kRelation = 'R',  // relations[0], columns
    kInsert = 'I',    // relations[0], after
    kUpdate = 'U',    // relations[0], after; before, unless it is empty
    kDelete = 'D',    // relations[0], before
    kTruncate = 'T',  // relations
    kOrigin = 'O',
    kTypeName = 'Y',
  };

  Type type = Type::kBegin;
  std::uint32_t xid = 0;
  UnixMillis commit_time = 0;
  std::uint64_t commit_lsn = 0;  // where the commit record starts
  std::uint64_t end_lsn = 0;
  std::vector<std::uint32_t> relations;
  std::vector<RelationColumn> columns;
  std::vector<Field> before;  // columns outside the replica identity are NULL
  std::vector<Field> after;
};

// The fields point into `bytes`. Throws kBadLog for a malformed message or an unknown type.
void parse(std::string_view bytes, Message& message);

}  // namespace millrace::postgres::pgoutput
