#include "connectors/mysql/query/catalog.h"

#include "connectors/mysql/wire_connection.h"

namespace millrace::mysql_source {
namespace {

class ServerCatalog final : public Catalog {
 public:
  explicit ServerCatalog(const Endpoint& endpoint) : server_(endpoint) {}

  std::vector<std::string> databases(const Patience& /*patience*/) override {
    return names("SHOW DATABASES");
  }
  std::vector<std::string> tables(const std::string& database,
                                  const Patience& /*patience*/) override {
    return names("SHOW TABLES FROM " + sql_name(database));
  }
  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& /*patience*/) override {
    throw Error(Reason::kInvalid, "{} cannot be read through a catalog yet.", name.qualified());
  }

  std::string_view destination_kind() const override { return ""; }
  std::unique_ptr<Destination> make_destination(const JobSpec& /*job*/) override {
    throw Error(Reason::kInvalid, "a job cannot write to this catalog.");
  }

 private:
  std::vector<std::string> names(const std::string& sql) {
    std::vector<std::string> found;
    for (const TextRow& row : WireConnection(server_).query(sql)) found.push_back(row.text(0));
    return found;
  }

  Server server_;
};

}  // namespace

std::unique_ptr<Catalog> make_catalog(const Endpoint& endpoint) {
  return std::make_unique<ServerCatalog>(endpoint);
}

}  // namespace millrace::mysql_source
