#include "connectors/mysql/query/catalog.h"

#include "connectors/mysql/query/session.h"
#include "connectors/mysql/server.h"
#include "connectors/remote/server_catalog.h"

namespace millrace::mysql_source {
namespace {

constexpr remote::Literals kLiterals{
    .text = literal,
    .bytes = [](std::string_view bytes) { return fmt::format("_binary X'{}'", to_hex(bytes)); },
    // The exponent makes it a DOUBLE rather than a DECIMAL.
    .real = [](double number) { return fmt::format("{:.16e}", number); },
};

class MysqlCatalog final : public remote::ServerCatalog {
 public:
  explicit MysqlCatalog(const Endpoint& endpoint)
      : ServerCatalog("MySQL at " + Server(endpoint).address(), kLiterals,
                      [endpoint] { return make_session(endpoint); }) {}

  std::string_view destination_kind() const override { return {}; }
  std::unique_ptr<Destination> make_destination(const JobSpec& /*job*/,
                                                const JobSurroundings& /*surroundings*/) override {
    throw Error(Reason::kInvalid,
                "a job cannot write to MySQL. Choose a PostgreSQL catalog or the embedded store.");
  }
};

}  // namespace

std::unique_ptr<Catalog> make_catalog(const Endpoint& endpoint) {
  return std::make_unique<MysqlCatalog>(endpoint);
}

}  // namespace millrace::mysql_source
