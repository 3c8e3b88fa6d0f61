#include "connectors/iceberg/updates.h"

#include <algorithm>
#include <set>

#include "connectors/lake/documents.h"
#include "platform/random.h"

namespace millrace::iceberg {
namespace {

void remove_snapshots(Json& table, const std::set<std::int64_t>& ids) {
  const auto is_gone = [&](const Json& entry) { return ids.contains(entry.at("snapshot-id")); };
  for (const char* list : {"snapshots", "statistics", "partition-statistics"}) {
    if (lake::member(table, list).is_array())
      std::erase_if(table[list].get_ref<Json::array_t&>(), is_gone);
  }
  if (!lake::member(table, "snapshot-log").is_array()) return;
  // With a gap in it, the log would give the wrong snapshot for some time.
  auto& log = table["snapshot-log"].get_ref<Json::array_t&>();
  log.erase(log.begin(), std::ranges::find_if(log.rbegin(), log.rend(), is_gone).base());
}

void apply_update(Json& table, const Json& update, UnixMillis now) {
  const Json& action = update.at("action");
  if (action == "add-schema") {
    table["schemas"].push_back(update.at("schema"));
    table["last-column-id"] = update.at("last-column-id");
  } else if (action == "set-current-schema") {
    table["current-schema-id"] = update.at("schema-id") == -1
                                     ? table["schemas"].back().at("schema-id")
                                     : update.at("schema-id");
  } else if (action == "add-snapshot") {
    table["snapshots"].push_back(update.at("snapshot"));
    table["last-sequence-number"] = update.at("snapshot").at("sequence-number");
  } else if (action == "set-snapshot-ref") {
    table["current-snapshot-id"] = table["refs"]["main"]["snapshot-id"] = update.at("snapshot-id");
    table["refs"]["main"]["type"] = "branch";
    table["snapshot-log"].push_back(
        {{"timestamp-ms", now}, {"snapshot-id", update.at("snapshot-id")}});
  } else if (action == "set-properties") {
    table["properties"].update(update.at("updates"));
  } else if (action == "remove-properties") {
    for (const Json& key : update.at("removals")) table["properties"].erase(key.get<std::string>());
  } else if (action == "remove-snapshots") {
    remove_snapshots(table, update.at("snapshot-ids"));
  } else {
    throw Error(Reason::kInternal, "the update {} is not known.", action.dump());
  }
}

}  // namespace

Json first_metadata(const std::string& location, const Schema& schema, const Properties& properties,
                    UnixMillis now) {
  constexpr int kBelowPartitionIds = 999;
  const Json none = Json::array();
  return {{"format-version", 2},
          {"table-uuid", random_uuid()},
          {"location", location},
          {"last-sequence-number", 0},
          {"last-updated-ms", now},
          {"last-column-id", highest_id(schema.fields)},
          {"current-schema-id", 0},
          {"schemas", Json::array({schema_json(schema, 0)})},
          {"default-spec-id", 0},
          {"partition-specs", Json::array({{{"spec-id", 0}, {"fields", none}}})},
          {"last-partition-id", kBelowPartitionIds},
          {"default-sort-order-id", 0},
          {"sort-orders", Json::array({{{"order-id", 0}, {"fields", none}}})},
          {"properties", properties},
          {"current-snapshot-id", -1},
          {"refs", Json::object()},
          {"snapshots", none},
          {"snapshot-log", none},
          {"metadata-log", none}};
}

Json updated_metadata(const Table& base, const Json& updates, UnixMillis now) {
  Json table = base.document;
  // Readers refuse logs that run backwards.
  const UnixMillis before = lake::number_member(table, "last-updated-ms");
  now = std::max(now, before);
  for (const Json& update : updates) {
    now = std::max(now, lake::number_member(lake::member(update, "snapshot"), "timestamp-ms"));
    apply_update(table, update, now);
  }
  table["last-updated-ms"] = now;
  Json& log = table["metadata-log"];
  log.push_back({{"timestamp-ms", before}, {"metadata-file", base.home.metadata_file}});
  while (std::cmp_greater(log.size(), kEarlierVersions)) log.erase(0);
  return table;
}

}  // namespace millrace::iceberg
