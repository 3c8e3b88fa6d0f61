#pragma once

#include <string>
#include <vector>

#include "connectors/lake/duck.h"
#include "connectors/lake/storage.h"

namespace millrace::lake {

// An open Parquet file, and the SQL that reads a table's fields from it by their ids.
class ParquetFile {
 public:
  ParquetFile(duck::Session& session, Storage& storage, std::string path, const Patience& patience);

  const std::string& path() const { return path_; }
  bool has_ids() const;
  // Gives each column the id of the field that has its name. For tables that do not go by the
  // file's own ids.
  void identify_by_name(const Fields& fields);
  bool has(const Field& field) const;

  // A query with what duck::Column takes for each field, in order: NULL if the file lacks it.
  // They are named f0, f1 and so on.
  std::string select(const Fields& fields) const;

 private:
  struct Node {
    std::string name;
    std::optional<int> id;
    std::string type;  // DuckDB's
    std::vector<Node> children;

    // Of a list: its element. Of a map: its key or its value.
    const Node* entry_part(std::size_t index) const;
  };

  std::string expression(const Field& field) const;
  static void identify(Node& node, const Fields& fields);
  std::string converted(const Field& field, const Node& node, const std::string& value,
                        int depth) const;
  std::string converted_struct(const Field& field, const Node& node, const std::string& value,
                               int depth) const;

  std::string path_;
  Descriptor file_;
  Node root_;
};

}  // namespace millrace::lake
