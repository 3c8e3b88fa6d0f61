#include "connectors/postgres/query/session.h"

#include <algorithm>
#include <utility>

#include "connectors/postgres/copy_connection.h"
#include "connectors/postgres/query/description.h"
#include "connectors/postgres/query/statistics.h"
#include "connectors/postgres/row_codec.h"

namespace millrace::postgres {
namespace {

// What a codec needs to decode only these columns.
TableSchema narrowed(const TableSchema& schema, const std::vector<std::size_t>& columns) {
  TableSchema part;
  for (const std::size_t column : columns) {
    if (std::ranges::count(schema.key, column) != 0) part.key.push_back(part.columns.size());
    part.columns.push_back(schema.columns[column]);
  }
  if (columns.empty()) part.columns.emplace_back();
  return part;
}

class QuerySession final : public remote::Session {
 public:
  explicit QuerySession(const Endpoint& endpoint) : server_(endpoint, Role::kCatalog) {}

  void connect() override {
    connection_ = std::make_unique<CopyConnection>(server_, /*replication=*/false);
    cancel_query_ = connection_->canceller();
  }
  void ping() override { query("SELECT 1"); }
  void interrupt() override { server_.interrupter().interrupt(); }
  void cancel() override {
    connection_.reset();
    cancel_query_();
  }

  std::vector<std::string> databases() override {
    return remote::first_column(
        query("SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> "
              "'information_schema'"));
  }

  std::optional<std::vector<std::string>> tables(const std::string& database) override {
    const TextRows schema = query(
        fmt::format("SELECT oid FROM pg_namespace WHERE nspname = {}::text", literal(database)));
    if (schema.empty()) return std::nullopt;
    return remote::first_column(
        query("SELECT relname FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND "
              "relnamespace = " +
              literal(schema.front().text(0))));
  }

  std::optional<remote::TableDescription> describe(const TableName& name) override {
    std::optional<Relation> relation = describe_relation(*connection_, name);
    if (!relation) return std::nullopt;
    relation->table.statistics = read_statistics(*connection_, relation->table.schema);
    return std::move(relation->table);
  }

  // LOCK TABLE would refuse some kinds of relation, and accounts that may read only some columns.
  std::optional<remote::TableDescription> begin_read(const TableName& name) override {
    try {
      query(fmt::format("BEGIN READ ONLY; SET LOCAL row_security = on; SELECT FROM ONLY {} LIMIT 0",
                        sql_name(name)));
    } catch (const Error& error) {
      if (error.reason() != Reason::kNotFound) throw;
      return std::nullopt;
    }
    std::optional<Relation> relation = describe_relation(*connection_, name);
    if (!relation) return std::nullopt;
    // As for a job, tables that inherit are each a table of their own.
    from_ = (relation->is_plain_table ? "ONLY " : "") + sql_name(name);
    if (relation->runs_users_code) query("SET LOCAL search_path TO DEFAULT");
    return std::move(relation->table);
  }

  void read(const TableSchema& schema, const std::vector<std::size_t>& columns,
            const std::string& condition, remote::RowOutlet& outlet) override {
    const std::string list =
        join_each(columns, ", ", [&](std::size_t i) { return quote(schema.columns[i].name); });
    RowCodec codec(narrowed(schema, columns));
    connection_->start_copy(fmt::format("COPY (SELECT {} FROM {} WHERE {}) TO STDOUT",
                                        list.empty() ? "NULL" : list, from_, condition));
    while (const auto line = connection_->read_message()) {
      codec.append_copy_line(outlet.rows(), *line);
      outlet.end_row();
    }
    query("ROLLBACK");
  }

 private:
  TextRows query(const std::string& sql) { return connection_->query(sql); }

  Server server_;  // its own, so that interrupting it touches no other connection
  std::unique_ptr<CopyConnection> connection_;
  std::function<void()> cancel_query_;
  std::string from_;
};

}  // namespace

std::unique_ptr<remote::Session> make_session(const Endpoint& endpoint) {
  return std::make_unique<QuerySession>(endpoint);
}

}  // namespace millrace::postgres
