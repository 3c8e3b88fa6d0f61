#include "connectors/iceberg/manifest_schemas.h"

namespace millrace::iceberg {
namespace {

Json needed(int id, std::string_view name, const Json& type) {
  return {{"field-id", id}, {"name", name}, {"type", type}};
}

Json nullable(int id, std::string_view name, const Json& type) {
  Json field = needed(id, name, Json::array({"null", type}));
  field["default"] = nullptr;
  return field;
}

Json record_of(const std::string& name, const std::vector<Json>& fields) {
  return {{"type", "record"}, {"name", name}, {"fields", fields}};
}

// The value's id follows the key's.
Json map_by_column(int key_id, std::string_view value_type) {
  return {{"type", "array"},
          {"logicalType", "map"},
          {"items",
           record_of(fmt::format("k{}_v{}", key_id, key_id + 1),
                     {needed(key_id, "key", "int"), needed(key_id + 1, "value", value_type)})}};
}

Json list_of(int element_id, const Json& type) {
  return {{"type", "array"}, {"element-id", element_id}, {"items", type}};
}

}  // namespace

const Json& manifest_entry_schema() {
  static const Json file =
      record_of("r2", {
                          needed(134, "content", "int"),
                          needed(100, "file_path", "string"),
                          needed(101, "file_format", "string"),
                          needed(102, "partition", record_of("r102", {})),
                          needed(103, "record_count", "long"),
                          needed(104, "file_size_in_bytes", "long"),
                          nullable(109, "value_counts", map_by_column(119, "long")),
                          nullable(110, "null_value_counts", map_by_column(121, "long")),
                          nullable(137, "nan_value_counts", map_by_column(138, "long")),
                          nullable(125, "lower_bounds", map_by_column(126, "bytes")),
                          nullable(128, "upper_bounds", map_by_column(129, "bytes")),
                          nullable(135, "equality_ids", list_of(136, "int")),
                      });
  static const Json entry =
      record_of("manifest_entry", {
                                      needed(0, "status", "int"),
                                      nullable(1, "snapshot_id", "long"),
                                      nullable(3, "sequence_number", "long"),
                                      nullable(4, "file_sequence_number", "long"),
                                      needed(2, "data_file", file),
                                  });
  return entry;
}

const Json& manifest_list_schema() {
  static const Json summary = record_of(
      "r508", {needed(509, "contains_null", "boolean"), nullable(518, "contains_nan", "boolean"),
               nullable(510, "lower_bound", "bytes"), nullable(511, "upper_bound", "bytes")});
  static const Json record =
      record_of("manifest_file", {
                                     needed(500, "manifest_path", "string"),
                                     needed(501, "manifest_length", "long"),
                                     needed(502, "partition_spec_id", "int"),
                                     needed(517, "content", "int"),
                                     needed(515, "sequence_number", "long"),
                                     needed(516, "min_sequence_number", "long"),
                                     needed(503, "added_snapshot_id", "long"),
                                     needed(504, "added_files_count", "int"),
                                     needed(505, "existing_files_count", "int"),
                                     needed(506, "deleted_files_count", "int"),
                                     needed(512, "added_rows_count", "long"),
                                     needed(513, "existing_rows_count", "long"),
                                     needed(514, "deleted_rows_count", "long"),
                                     nullable(507, "partitions", list_of(508, summary)),
                                 });
  return record;
}

}  // namespace millrace::iceberg
