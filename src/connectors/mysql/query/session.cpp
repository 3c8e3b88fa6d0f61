#include "connectors/mysql/query/session.h"

#include <mysqld_error.h>

#include <utility>

#include "connectors/mysql/query/description.h"
#include "connectors/mysql/query/statistics.h"
#include "connectors/mysql/values/values.h"
#include "connectors/mysql/wire_connection.h"

namespace millrace::mysql_source {
namespace {

// Such a name has a character beyond utf8mb3, and the server would refuse even to look for it.
bool is_impossible_name(std::string_view name) {
  return std::ranges::any_of(name, [](char c) { return static_cast<unsigned char>(c) >= 0xf0; });
}

class QuerySession final : public remote::Session {
 public:
  explicit QuerySession(const Endpoint& endpoint) : server_(endpoint, Role::kCatalog) {}

  void connect() override {
    connection_ = std::make_unique<WireConnection>(server_);
    const TextRows own = connection_->query(
        "SELECT id, host FROM information_schema.processlist WHERE id = CONNECTION_ID()");
    if (own.empty()) return;
    thread_id_ = own.front().integer(0);
    client_address_ = own.front().text(1);
  }
  void ping() override { connection_->query("DO 1"); }
  void interrupt() override { server_.interrupter().interrupt(); }

  // After a restart or a failover the number could be someone else's, so the address is checked.
  void cancel() override {
    connection_->shut_down();
    connection_.reset();
    Server server(server_.endpoint(), Role::kSource);  // whose reads have a time limit
    WireConnection killer(server);
    const TextRows found = killer.query(
        fmt::format("SELECT 1 FROM information_schema.processlist WHERE id = {} AND host = {}",
                    thread_id_, literal(client_address_)));
    if (!found.empty()) killer.query(fmt::format("KILL {}", thread_id_));
  }

  std::vector<std::string> databases() override {
    std::vector<std::string> names = remote::first_column(connection_->query("SHOW DATABASES"));
    std::erase(names, "information_schema");
    std::erase(names, "performance_schema");
    return names;
  }

  std::optional<std::vector<std::string>> tables(const std::string& database) override {
    const auto all = remote::first_column(connection_->query("SHOW DATABASES"));
    if (std::ranges::count(all, database) == 0) return std::nullopt;
    return remote::first_column(connection_->query("SHOW TABLES FROM " + sql_name(database)));
  }

  std::optional<remote::TableDescription> describe(const TableName& name) override {
    if (is_impossible_name(name.qualified())) return std::nullopt;
    auto table = describe_columns(*connection_, server_.facts().mariadb, name);
    if (!table) return std::nullopt;
    add_primary_key(*connection_, table->schema);
    table->statistics = read_statistics(*connection_, table->schema);
    return table;
  }

  std::optional<remote::TableDescription> begin_read(const TableName& name) override {
    connection_->query("START TRANSACTION READ ONLY");
    try {
      connection_->query(fmt::format("SELECT 1 FROM {} LIMIT 0", sql_name(name)));
    } catch (const ServerError& error) {
      if (error.number() != ER_NO_SUCH_TABLE && error.number() != ER_BAD_DB_ERROR) throw;
      return std::nullopt;
    }
    return describe_columns(*connection_, server_.facts().mariadb, name);
  }

  void read(const TableSchema& schema, const std::vector<std::size_t>& columns,
            const std::string& condition, remote::RowOutlet& outlet) override {
    std::vector<ColumnCodec> codecs;
    const std::string list = join_each(columns, ", ", [&](std::size_t i) {
      const Column& column = schema.columns[i];
      return codecs.emplace_back(column, charsets_).select_expression(sql_name(column.name));
    });
    connection_->stream(fmt::format("SELECT {} FROM {} WHERE {}", list.empty() ? "NULL" : list,
                                    sql_name(schema.name), condition),
                        [&](WireConnection::Fields fields) {
                          RowBatch& rows = outlet.rows();
                          for (std::size_t i = 0; i < fields.size(); ++i) {
                            const auto& field = fields[i];
                            rows.append(field ? codecs[i].from_select(*field) : ValueView());
                          }
                          outlet.end_row();
                          return true;
                        });
    connection_->query("COMMIT");
  }

 private:
  Server server_;  // its own, so that interrupting it touches no other connection
  std::unique_ptr<WireConnection> connection_;
  Charsets charsets_{
      [this](const std::string& sql) { return as_strings(connection_->query(sql)); }};
  std::int64_t thread_id_ = 0;
  std::string client_address_;
};

}  // namespace

std::unique_ptr<remote::Session> make_session(const Endpoint& endpoint) {
  return std::make_unique<QuerySession>(endpoint);
}

}  // namespace millrace::mysql_source
