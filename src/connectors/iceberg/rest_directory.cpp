#include "connectors/iceberg/directory.h"
#include "connectors/iceberg/rest_client.h"
#include "connectors/lake/documents.h"
#include "connectors/lake/paths.h"

namespace millrace::iceberg {
namespace {

std::string tables_route(const std::string& space) {
  return fmt::format("namespaces/{}/tables", lake::percent_encoded(space));
}
std::string table_route(const TableName& name) {
  return tables_route(name.schema) + '/' + lake::percent_encoded(name.table);
}

class RestDirectory final : public Directory {
 public:
  RestDirectory(const Properties& properties, std::shared_ptr<ManifestCache> manifests)
      : properties_(properties), client_(properties), manifests_(std::move(manifests)) {
    // Otherwise it is only a name, by which the server knows where its tables are.
    const std::string warehouse = lake::normalized(lake::setting(properties, "warehouse"));
    if (warehouse.find("://") != std::string::npos)
      warehouse_ = lake::open_storage(warehouse, properties);
  }

  std::vector<std::string> namespaces(const Patience& patience) override {
    auto names = list(
        "namespaces", "namespaces", [](const Json& levels) { return levels.at(0); }, patience);
    if (!names)
      throw Error(Reason::kDestinationError, "{} lists no namespaces. Check \"iceberg.rest.uri\".",
                  client_.url());
    return *std::move(names);
  }

  std::optional<std::vector<std::string>> tables(const std::string& space,
                                                 const Patience& patience) override {
    if (std::ranges::count(namespaces(patience), space) == 0) return std::nullopt;
    return list(
        tables_route(space), "identifiers", [](const Json& table) { return table.at("name"); },
        patience);
  }

  LoadedTable load(const TableName& name, const Patience& patience) override {
    if (name.schema.starts_with('.') || name.table.starts_with('.')) return nullptr;
    RestClient::Answer answer = client_.ask(table_route(name), {}, patience);
    if (answer.status == 404) return nullptr;
    return lake::reading(client_.url(), [&] {
      Json& document = answer.body.at("metadata");
      const std::string folder = lake::normalized(document.at("location").get<std::string>());
      return std::make_shared<const Table>(
          Home{name, storage_for(folder), manifests_, folder,
               lake::text_member(answer.body, "metadata-location")},
          std::move(document));
    });
  }

  void create(const TableName& name, const Schema& schema, const Properties& properties,
              const Patience& patience) override {
    if (std::ranges::count(namespaces(patience), name.schema) == 0) {
      client_.ask("namespaces", {{"namespace", Json::array({name.schema})}}, patience);
    }
    Json request = {
        {"name", name.table}, {"schema", schema_json(schema, 0)}, {"properties", properties}};
    request["properties"]["format-version"] = "2";
    client_.ask(tables_route(name.schema), request, patience);
  }

  bool commit(const Table& base, const Json& updates, const Patience& patience) override {
    const Json requirements = {
        {{"type", "assert-table-uuid"}, {"uuid", base.uuid}},
        {{"type", "assert-ref-snapshot-id"},
         {"ref", "main"},
         {"snapshot-id", base.current_snapshot}},
        {{"type", "assert-current-schema-id"}, {"current-schema-id", base.schema_id}},
        {{"type", "assert-last-assigned-field-id"},
         {"last-assigned-field-id", base.last_column_id}}};
    return client_.ask(table_route(base.home.name),
                       {{"requirements", requirements}, {"updates", updates}}, patience)
                   .status /
               100 ==
           2;
  }

 private:
  // A server must not be able to point us at this machine's files.
  std::shared_ptr<lake::Storage> storage_for(const std::string& folder) const {
    if (warehouse_) return warehouse_;
    if (folder.starts_with("s3://")) return lake::open_storage(folder, properties_);
    throw Error(
        Reason::kDestinationDenied,
        R"(the table at {} is not in S3. To use it, set "warehouse" to a folder that holds it.)",
        folder);
  }

  std::optional<std::vector<std::string>> list(const std::string& route, std::string_view key,
                                               Json (*name_of)(const Json&),
                                               const Patience& patience) {
    std::vector<std::string> names;
    for (std::string token;;) {
      const RestClient::Answer page =
          client_.ask(route + (token.empty() ? "" : "?pageToken=" + lake::percent_encoded(token)),
                      {}, patience);
      if (page.status == 404) return std::nullopt;
      const std::string next = lake::reading(client_.url(), [&] {
        for (const Json& entry : lake::member(page.body, key)) names.push_back(name_of(entry));
        return lake::text_member(page.body, "next-page-token");
      });
      if (next.empty()) return names;
      if (std::exchange(token, next) == next)
        throw Error(Reason::kDestinationError, "{} gives the same page again and again.",
                    client_.url());
    }
  }

  Properties properties_;
  RestClient client_;
  std::shared_ptr<ManifestCache> manifests_;
  std::shared_ptr<lake::Storage> warehouse_;
};

}  // namespace

std::shared_ptr<Directory> open_rest_directory(const Properties& properties,
                                               std::shared_ptr<ManifestCache> manifests) {
  return std::make_shared<RestDirectory>(properties, std::move(manifests));
}

}  // namespace millrace::iceberg
