#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/shape.h"

namespace millrace::postgres {

// Some of the source's types, with all that they are built from.
class TypeCatalog {
 public:
  TypeCatalog(Connection& connection, std::set<std::uint32_t> oids);

  ColumnType column_type(std::uint32_t oid, std::int32_t modifier) const;
  Shape shape(std::uint32_t oid) const;
  // For Encoding::portable_type. `spelled` is the type's own name, with its modifier.
  std::string portable_type(std::uint32_t oid, const std::string& spelled) const;
  // One word for each enum label and composite within the type. While all of an earlier set are
  // still there, stored values print as they did.
  std::set<std::string> spelling(std::uint32_t oid) const;
  // Of such a word: the transaction that last wrote the label, or the composite's first field.
  static std::optional<std::uint32_t> writer_of(std::string_view word);
  // For each label of an enum that it is or has: kLabelMark, the label in hex, then a slash and an
  // index into Shape::parts for each step down to it. A word with a dash for a label stands for the
  // enum itself, which may have none. These sort after the above.
  std::set<std::string> labels(std::uint32_t oid, const std::string& path = "") const;
  static constexpr char kLabelMark = '=';

 private:
  struct Type {
    char kind = 'b';  // pg_type.typtype, or 'a' for an array
    std::int32_t modifier = -1;
    char delimiter = ',';
    std::string spelling;
    std::string base_name;                                     // of a domain
    std::vector<std::pair<std::string, std::uint32_t>> parts;  // base, element, fields or subtype
  };

  void load(Connection& connection, const std::set<std::uint32_t>& oids);

  std::map<std::uint32_t, Type> types_;
};

}  // namespace millrace::postgres
