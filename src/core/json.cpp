#include "core/json.h"

#include <array>
#include <bit>

#include "core/encoding.h"
#include "core/text.h"

namespace millrace {

// Integers and text are themselves. What JSON would not keep exactly is tagged.
void to_json(Json& json, const Value& value) {
  const ValueView view = value.view();
  switch (view.kind()) {
    case ValueKind::kInteger: json = view.as_integer(); break;
    case ValueKind::kText:
      json = is_utf8(view.as_string()) ? Json(view.as_string())
                                       : Json{{"text_hex", to_hex(view.as_string())}};
      break;
    case ValueKind::kReal:
      json = {{"real_bits", std::bit_cast<std::int64_t>(view.as_real())}};
      break;
    case ValueKind::kBytes: json = {{"hex", to_hex(view.as_string())}}; break;
    case ValueKind::kNull:
    case ValueKind::kAbsent: json = nullptr; break;
  }
}

void from_json(const Json& json, Value& value) {
  if (json.is_null()) {
    value = Value();
  } else if (json.is_number_integer()) {
    value = Value::integer(json.get<std::int64_t>());
  } else if (json.is_string()) {
    value = Value::text(json.get<std::string>());
  } else if (json.contains("real_bits")) {
    value = Value::real(std::bit_cast<double>(json.at("real_bits").get<std::int64_t>()));
  } else {
    const bool text = json.contains("text_hex");
    std::string bytes;
    if (!append_from_hex(bytes, json.at(text ? "text_hex" : "hex").get<std::string>())) {
      throw Error(Reason::kDamaged, "a stored key is not in hex");
    }
    value = text ? Value::text(bytes) : Value::bytes(bytes);
  }
}

void to_json(Json& json, const Failure& value) {
  json = {{"reason", policy_of(value.reason).word}, {"message", value.message}};
}

void from_json(const Json& json, Failure& value) {
  value = {reason_named(json.at("reason").get<std::string>()), json.at("message")};
}

void to_json(Json& json, const TypeKind& value) { json = to_string(value); }
void from_json(const Json& json, TypeKind& value) { value = enum_from_json(json, TypeKind::kText); }

void to_json(Json& json, const TableState& value) { json = to_string(value); }
void from_json(const Json& json, TableState& value) {
  value = enum_from_json(json, TableState::kDropped);
}

void to_json(Json& json, const GtidSet& value) { json = value.to_string(); }
void from_json(const Json& json, GtidSet& value) {
  const std::optional<GtidSet> parsed = GtidSet::parse(json.get<std::string>());
  if (!parsed) throw Error(Reason::kDamaged, "a stored GTID set cannot be read");
  value = *parsed;
}

MILLRACE_JSON_STRUCT(LogPosition, server, timeline, offset, file, gtids, prepared)
MILLRACE_JSON_STRUCT(ColumnType, kind, precision, scale)
MILLRACE_JSON_STRUCT(Column, name, type, number, nullable, source_type, encoding, version,
                     missing_value, own_type)
MILLRACE_JSON_STRUCT(TableName, schema, table)
MILLRACE_JSON_STRUCT(Bound, column, among, from, to, takes_null)
MILLRACE_JSON_STRUCT(Cascade, columns, parent, parent_columns, on_delete, on_update)
MILLRACE_JSON_STRUCT(Partition, id, name, version, storage, bounds, details)
MILLRACE_JSON_STRUCT(TableSchema, name, id, storage, columns, left_out, key, partitioned,
                     partitions, cascades, membership, details, signature)
MILLRACE_JSON_STRUCT(TableSize, rows, bytes)
MILLRACE_JSON_STRUCT(Copy, generation, partition, admitted, already_followed)
MILLRACE_JSON_STRUCT(CopyId, table, generation)
MILLRACE_JSON_STRUCT(Verdict, rows_checked, missing, extra, different, sample_keys)
MILLRACE_JSON_STRUCT(Audit, request, repair)
MILLRACE_JSON_STRUCT(Transition, until, former_columns, last_old_number)
MILLRACE_JSON_STRUCT(ColumnAlias, name, list)
MILLRACE_JSON_STRUCT(OutdatedColumn, name, source_name, last_names, possible_names, is_left_out)
MILLRACE_JSON_STRUCT(FollowedTable, id, schema, target, state, note, destination_note, estimate,
                     copies, watermark, reread_watermark, has_target, whole, chunks_ahead, shadowed,
                     snapshot, rows_read_at_once, transition, defined_at, revision, known_as,
                     arrivals, ignored_columns, history_note, resync_request, audit,
                     verdict_request, verdict, listed_as, outdated_columns)
MILLRACE_JSON_STRUCT(KeyRange, after, through)
MILLRACE_JSON_STRUCT(SplitId, number, part)
MILLRACE_JSON_STRUCT(Split, id, range)
MILLRACE_JSON_STRUCT(SplitProgress, next_start, next_id, done)
MILLRACE_JSON_STRUCT(StreamInsert, table, columns, select_list, alias, where)
MILLRACE_JSON_STRUCT(JobDefinition, name, definer, comment, properties, source_kind, source,
                     target_catalog, target_database, target, stream, target_kind)
MILLRACE_JSON_STRUCT(CatalogDefinition, name, properties)

Json without_fractions(Json json) {
  for (std::vector<const Json*> left{&json}; !left.empty();) {
    const Json& part = *left.back();
    left.pop_back();
    if (part.is_number_float())
      throw Error(Reason::kDamaged, "a stored record has a number that is not whole");
    if (!part.is_structured()) continue;
    for (const Json& inner : part) left.push_back(&inner);
  }
  return json;
}

// Only messages can hold bytes that are not UTF-8: keys are tagged, and CREATE checks properties.
std::string dump_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string encode(const LogPosition& position) { return dump_json(position); }
LogPosition decode_position(std::string_view text) { return parse_stored<LogPosition>(text); }

std::string encode(const FollowedTable& table) { return dump_json(table); }
FollowedTable decode_table(std::string_view text) { return parse_stored<FollowedTable>(text); }

std::string encode(const Properties& members) { return dump_json(members); }

std::optional<Properties> decode_members(std::string_view text) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) return std::nullopt;
  Properties members;
  for (const auto& member : json.items()) {
    const Json& value = member.value();
    if (!value.is_string() && !value.is_number_integer()) return std::nullopt;
    members[member.key()] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return members;
}

}  // namespace millrace
