#include "connectors/iceberg/destination/target.h"

namespace millrace::iceberg {

void to_json(Json& json, const Schema& schema) { json = schema_json(schema, 0); }
void from_json(const Json& json, Schema& schema) { schema = parse_schema(json); }

namespace destination {

MILLRACE_JSON_STRUCT(Sheet, id, schema, key, stays_local)
MILLRACE_JSON_STRUCT(Head, snapshot, sequence)
MILLRACE_JSON_STRUCT(Target, name, table, rows, shadow, expected, last_column_id, uuid, head,
                     publications, last_table_column_id, missing_file, is_indexed, is_frozen,
                     is_dirty, is_urgent, replaces_all, only_compacts, intended, attempt,
                     is_loading, was_just_loaded, is_followed)

std::string encode_target(const Target& target) { return dump_json(target); }
Target decode_target(std::string_view text) { return parse_stored<Target>(text); }

}  // namespace destination
}  // namespace millrace::iceberg
