#include "connectors/postgres/query/catalog.h"

#include "connectors/postgres/copy_connection.h"
#include "connectors/postgres/destination/destination.h"

namespace millrace::postgres {
namespace {

class ServerCatalog final : public Catalog {
 public:
  explicit ServerCatalog(const Endpoint& endpoint) : server_(endpoint, Role::kCatalog) {}

  std::vector<std::string> databases(const Patience& /*patience*/) override {
    return names("SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' ORDER BY 1");
  }
  std::vector<std::string> tables(const std::string& database,
                                  const Patience& /*patience*/) override {
    return names(
        "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind "
        "IN ('r', 'p', 'v', 'm', 'f') AND nspname = " +
        literal(database) + " ORDER BY 1");
  }
  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& /*patience*/) override {
    throw Error(Reason::kInvalid, "{} cannot be read through a catalog yet.", name.qualified());
  }

  std::string_view destination_kind() const override { return "postgres"; }
  std::unique_ptr<Destination> make_destination(const JobSpec& job) override {
    return postgres::make_destination(server_.endpoint(), job);
  }

 private:
  std::vector<std::string> names(const std::string& sql) {
    std::vector<std::string> found;
    for (const TextRow& row : CopyConnection(server_, false).query(sql))
      found.push_back(row.text(0));
    return found;
  }

  Server server_;
};

}  // namespace

std::unique_ptr<Catalog> make_catalog(const Endpoint& endpoint) {
  return std::make_unique<ServerCatalog>(endpoint);
}

}  // namespace millrace::postgres
