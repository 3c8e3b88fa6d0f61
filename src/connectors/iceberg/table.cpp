#include "connectors/iceberg/table.h"

#include "connectors/lake/documents.h"
#include "connectors/lake/paths.h"
#include "core/text.h"

namespace millrace::iceberg {
namespace {

using lake::member;
using lake::number_member;
using lake::optional_member;
using lake::text_member;

constexpr int kFormatMax = 2;

PartitionSpec parse_spec(const Json& fields) {
  PartitionSpec spec;
  for (const Json& field : fields) spec.push_back({field.at("source-id"), field.at("transform")});
  return spec;
}

void read_shapes(const Json& json, Table& table) {
  for (const Json& schema : member(json, "schemas"))
    table.schemas[schema.at("schema-id")] = parse_schema(schema);
  table.schema_id = static_cast<int>(number_member(json, "current-schema-id"));
  if (table.schemas.empty()) table.schemas[table.schema_id] = parse_schema(json.at("schema"));
  if (!table.schemas.contains(table.schema_id) || table.schema().fields.empty())
    lake::throw_damaged(table.home.metadata_file, "it lacks its current schema");
  table.last_column_id = json.at("last-column-id");
  for (const Json& spec : member(json, "partition-specs"))
    table.specs[spec.at("spec-id")] = parse_spec(spec.at("fields"));
  if (table.specs.empty()) table.specs[0] = parse_spec(member(json, "partition-spec"));
  if (const std::string mapping = table.property("schema.name-mapping.default"); !mapping.empty()) {
    table.name_mapping =
        parse_name_mapping(lake::parse_document(table.home.metadata_file, mapping));
  }
}

SnapshotRecord parse_snapshot(const Json& json) {
  SnapshotRecord snapshot{.id = json.at("snapshot-id"),
                          .parent = optional_member<std::int64_t>(json, "parent-snapshot-id"),
                          .sequence = number_member(json, "sequence-number"),
                          .time = json.at("timestamp-ms"),
                          .manifest_list = text_member(json, "manifest-list"),
                          .schema_id = optional_member<int>(json, "schema-id"),
                          .data_files = parse_number<std::int64_t>(
                              text_member(member(json, "summary"), "total-data-files"))};
  if (snapshot.manifest_list.empty()) json.at("manifests").get_to(snapshot.manifests);
  return snapshot;
}

void read_snapshots(const Json& json, Table& table) {
  for (const Json& snapshot : member(json, "snapshots"))
    table.snapshots[snapshot.at("snapshot-id")] = parse_snapshot(snapshot);
  if (const std::int64_t current = number_member(json, "current-snapshot-id", -1); current != -1) {
    table.current_snapshot = current;
    table.references["main"] = {current, true};
    if (table.current() == nullptr)
      lake::throw_damaged(table.home.metadata_file, "it lacks its current snapshot");
  }
  table.last_sequence = number_member(json, "last-sequence-number");
  for (const auto& entry : member(json, "refs").items()) {
    table.references[entry.key()] = {entry.value().at("snapshot-id"),
                                     entry.value().at("type") == "branch"};
  }
  for (const Json& entry : member(json, "snapshot-log"))
    table.history[entry.at("timestamp-ms")] = entry.at("snapshot-id");
}

}  // namespace

Table::Table(Home found_at, Json parsed) : home(std::move(found_at)), document(std::move(parsed)) {
  lake::reading(home.metadata_file, [&] {
    format = document.at("format-version");
    if (format > kFormatMax)
      lake::throw_unreadable(home.metadata_file,
                             fmt::format("Iceberg's format version {}", format));
    uuid = text_member(document, "table-uuid");
    location = lake::normalized(document.at("location").get<std::string>());
    for (const auto& entry : member(document, "properties").items())
      properties[entry.key()] = entry.value();
    read_shapes(document, *this);
    read_snapshots(document, *this);
  });
}

const SnapshotRecord* Table::find_snapshot(std::optional<std::int64_t> id) const {
  const auto found = id ? snapshots.find(*id) : snapshots.end();
  return found == snapshots.end() ? nullptr : &found->second;
}

const Field* Table::find_any_field(int id) const {
  const Field* latest = nullptr;
  for (const auto& [schema_number, each] : schemas) {
    if (const Field* field = lake::find_field(each.fields, id)) latest = field;
  }
  return latest;
}

std::optional<int> Table::unpartitioned_spec() const {
  for (const auto& [id, spec] : specs) {
    if (spec.empty()) return id;
  }
  return std::nullopt;
}

std::string Table::property(std::string_view key) const {
  const auto found = properties.find(key);
  return found == properties.end() ? "" : found->second;
}

std::string Table::resolve(std::string_view path) const {
  std::string plain = lake::normalized(path);
  if (lake::is_within(plain, home.folder) || !lake::is_within(plain, location)) return plain;
  return lake::normalized(home.folder + plain.substr(location.size()));
}

}  // namespace millrace::iceberg
