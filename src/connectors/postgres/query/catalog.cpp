#include "connectors/postgres/query/catalog.h"

#include "connectors/postgres/connection.h"
#include "connectors/postgres/destination/destination.h"
#include "connectors/postgres/query/session.h"
#include "connectors/remote/server_catalog.h"

namespace millrace::postgres {
namespace {

constexpr remote::Literals kLiterals{
    .text = literal,
    .bytes = [](std::string_view bytes) { return fmt::format("'\\x{}'::bytea", to_hex(bytes)); },
    .real = [](double number) { return fmt::format("'{}'::float8", number); },
};

class PostgresCatalog final : public remote::ServerCatalog {
 public:
  explicit PostgresCatalog(const Endpoint& endpoint)
      : ServerCatalog("PostgreSQL at " + Server(endpoint).address(), kLiterals,
                      [endpoint] { return make_session(endpoint); }),
        endpoint_(endpoint) {}

  std::string_view destination_kind() const override { return "postgres"; }
  std::unique_ptr<Destination> make_destination(const JobSpec& job,
                                                const JobSurroundings& /*surroundings*/) override {
    return postgres::make_destination(endpoint_, job);
  }

 private:
  Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<Catalog> make_catalog(const Endpoint& endpoint) {
  return std::make_unique<PostgresCatalog>(endpoint);
}

}  // namespace millrace::postgres
