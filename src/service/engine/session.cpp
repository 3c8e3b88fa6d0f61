#include "service/engine/session.h"

#include <utility>
#include <variant>

#include "core/error.h"
#include "core/text.h"
#include "metadata/catalog_registry.h"
#include "service/access/users.h"
#include "service/engine/cache_statistics.h"
#include "service/engine/rights.h"
#include "service/engine/show.h"
#include "service/engine/table_stats.h"
#include "sql/information_schema.h"
#include "sql/query.h"
#include "sql/syntax/parser.h"
#include "sql/syntax/script.h"
#include "sql/syntax/stream_parser.h"

namespace millrace {
namespace {

sql::Namespace names_in(const DataFolder& folder) {
  const StatusTables& status = folder.status_tables();
  return sql::with_information_schema(
      with_table_stats({&folder.databases(),
                        {{"", "jobs", status.jobs},
                         {"", "tasks", status.tasks},
                         {"", "job_tables", status.job_tables},
                         {"information_schema", "catalog_meta_cache_statistics",
                          make_cache_statistics(folder.catalogs())},
                         {"__internal_schema", "streaming_job_meta", status.streaming_job_meta}},
                        &folder.catalogs(),
                        folder.statistics()}));
}

sql::Environment with_streams(sql::Environment environment, const sql::StreamQuery& query,
                              const DataFolder& folder, const std::stop_token& stop) {
  const Duration timeout = environment.variables.query_timeout();
  for (const auto& [name, arguments] : query.calls) {
    environment.names.provided.push_back({"", name, folder.read_changes(arguments, timeout, stop)});
  }
  return environment;
}

// Empty for the embedded store.
std::string own_name_of(const std::shared_ptr<CachedCatalog>& catalog) {
  return catalog ? catalog->name() : "";
}

void enter_database(sql::Environment& environment, const sql::ObjectName& name,
                    const std::stop_token& stop) {
  const std::shared_ptr<CachedCatalog> catalog = environment.catalog_of(name);
  environment.current_database =
      catalog ? sql::find_database(environment, name, environment.patience(stop)).name
              : environment.resolve(name).name;
  environment.current_catalog = own_name_of(catalog);
}

// A SHOW's filter as a WHERE clause. LIKE tests `column`.
std::string where_clause(const sql::ShowFilter& filter, std::string_view column) {
  if (!filter.like) return filter.where.empty() ? "" : " WHERE " + filter.where;
  return fmt::format(R"( WHERE {} LIKE {} ESCAPE '\\')", quote(column, '`'),
                     sql::string_literal(*filter.like));
}

struct FirstValue final : sql::ResultSink {
  void begin(const std::vector<sql::ResultColumn>& /*columns*/) override {}
  void row(std::span<const ValueView> values) override { value = Value(values.front()); }
  Value value;
};

// Carries out one statement: a call operator for each kind.
struct StatementRunner {
  void operator()(const sql::NoOperation& /*statement*/) const {}
  void operator()(const sql::Kill& statement) const {
    client.kill({statement.connection, statement.query_only, user.admin ? "" : user.name});
  }
  void operator()(const sql::Query& statement) const {
    const sql::StreamQuery query = sql::extract_stream_calls(statement.text);
    sql::Profile* stages = &profile.emplace();
    if (query.calls.empty())
      return sql::run_query(query.text, parameters, environment, sink, stop, stages);
    sql::run_query(query.text, parameters, with_streams(environment, query, folder, stop), sink,
                   stop, stages);
  }
  void operator()(const sql::ShowProfile& /*statement*/) const { send(show::profile(profile)); }
  void operator()(const sql::Explain& statement) const {
    const sql::StreamQuery query = sql::extract_stream_calls(statement.query.text);
    send(show::lines(
        "Plan",
        sql::explain_query(query.text, with_streams(environment, query, folder, stop), stop)));
  }

  void operator()(const sql::CreateJob& statement) const {
    JobDefinition definition = statement.definition;
    definition.definer = client.user;
    settle_target(definition);
    warnings = folder.create_job(std::move(definition), statement.if_not_exists, stop);
  }
  void operator()(const sql::ExplainJob& statement) const {
    JobDefinition definition = statement.definition;
    settle_target(definition);
    send(show::job_preview(folder.explain_job(std::move(definition), stop)));
  }
  void operator()(const sql::AlterJob& statement) const {
    JobDefinition changes = statement.changes;
    if (changes.stream || !changes.target_database.empty()) settle_target(changes);
    warnings = folder.alter_job(changes, stop);
  }
  void operator()(const sql::VerifyJob& statement) const {
    send(show::verdicts(folder.verify_job(statement.name, statement.table, statement.repair, stop),
                        statement.repair));
  }
  void operator()(const sql::ResyncJob& statement) const {
    folder.resync_job(statement.name, statement.table);
  }
  void operator()(const sql::FinishJob& statement) const {
    const FinishedJob finished = folder.finish_job(statement.name, stop);
    warnings = finished.warnings;
    send(show::leftovers(finished.leftovers));
  }
  void operator()(const sql::PauseJob& statement) const { folder.pause_job(statement.name); }
  void operator()(const sql::ResumeJob& statement) const { folder.resume_job(statement.name); }
  void operator()(const sql::DropJob& statement) const {
    const std::vector<std::string> clean_up =
        folder.drop_job(statement.name, statement.if_exists, statement.force, stop);
    if (!clean_up.empty()) send(show::lines("RunOnSource", clean_up));
  }
  void operator()(const sql::WaitForJob& statement) const {
    folder.wait_for_job(statement.name, statement.timeout, stop);
  }
  void operator()(const sql::ShowJobs& statement) const {
    select(
        "SELECT Id, Name, Status, Health, LagSeconds, LagBytes, CreateTime, ErrorMsg FROM jobs()" +
        where_clause(statement.filter, "Name") + " ORDER BY Name");
  }
  void operator()(const sql::ShowJob& statement) const {
    select("SELECT * FROM jobs() WHERE Name = " +
           sql::string_literal(folder.job_definition(statement.name).name));
  }
  void operator()(const sql::ShowCreateJob& statement) const {
    send(show::create_job(folder.job_definition(statement.name)));
  }

  void operator()(const sql::CreateCatalog& statement) const {
    warnings = folder.create_catalog(statement.definition, statement.if_not_exists, patience());
  }
  void operator()(const sql::AlterCatalog& statement) const {
    warnings = folder.alter_catalog(statement.changes, patience());
  }
  void operator()(const sql::DropCatalog& statement) const {
    folder.drop_catalog(statement.name, statement.if_exists);
    if (equals_ignoring_case(statement.name, environment.current_catalog)) {
      environment.current_catalog.clear();
      environment.current_database.clear();
    }
  }
  void operator()(const sql::ShowCatalogs& statement) const {
    send(show::catalogs(folder.catalogs()), statement.filter);
  }
  void operator()(const sql::ShowCreateCatalog& statement) const {
    if (equals_ignoring_case(statement.name, sql::kEmbeddedCatalog)) {
      throw Error(Reason::kInvalid, "the catalog {} is built in, so no statement creates it.",
                  sql::kEmbeddedCatalog);
    }
    send(show::create_catalog(folder.catalogs().get(statement.name)->definition()));
  }
  void operator()(const sql::Refresh& statement) const {
    const sql::ObjectName& name = statement.name;
    // Nothing about the embedded store is cached.
    const auto catalog = environment.catalog_of(name);
    if (!catalog) return;
    if (!name.table.empty()) {
      return catalog->refresh_table({environment.database_of(name), name.table});
    }
    if (!name.database.empty()) return catalog->refresh_database(name.database);
    catalog->refresh();
  }

  void operator()(const sql::CreateUser& statement) const {
    if (folder.users().create(statement.name, statement.password)) return;
    const std::string exists = fmt::format("a user named {} already exists.", statement.name);
    if (!statement.if_not_exists) throw Error(Reason::kExists, "{}", exists);
    warnings = {exists};
  }
  void operator()(const sql::AlterUser& statement) const {
    folder.users().set_password(statement.name, statement.password);
  }
  void operator()(const sql::DropUser& statement) const {
    folder.users().drop(statement.name, statement.if_exists);
  }
  void operator()(const sql::SetAdmin& statement) const {
    folder.users().set_admin(statement.name, statement.admin);
  }
  void operator()(const sql::ShowUsers& statement) const {
    send(show::users(folder.users().list()), statement.filter);
  }

  void operator()(const sql::CreateDatabase& statement) const {
    environment.require_embedded(statement.name);
    refuse_system_database(statement.name.database);
    folder.create_database(statement.name.database, statement.if_not_exists);
  }
  void operator()(const sql::DropDatabase& statement) const {
    environment.require_embedded(statement.name);
    refuse_system_database(statement.name.database);
    folder.drop_database(statement.name.database, statement.if_exists);
    if (environment.current_catalog.empty() &&
        equals_ignoring_case(statement.name.database, environment.current_database)) {
      environment.current_database.clear();
    }
  }
  void operator()(const sql::CreateTable& statement) const { define(statement.name, statement); }
  void operator()(const sql::DropTable& statement) const { define(statement.name, statement); }
  void operator()(const sql::CreateIndex& statement) const { define(statement.table, statement); }
  void operator()(const sql::DropIndex& statement) const { define(statement.table, statement); }
  void operator()(const sql::Use& statement) const {
    enter_database(environment, statement.name, stop);
  }
  void operator()(const sql::Switch& statement) const {
    const std::string catalog = own_name_of(environment.catalog_of({statement.catalog}));
    if (catalog != environment.current_catalog) environment.current_database.clear();
    environment.current_catalog = catalog;
  }
  void operator()(const sql::ShowDatabases& statement) const {
    send(show::lines("Database", sql::list_databases(environment, statement.catalog, patience())),
         statement.filter);
  }
  void operator()(const sql::ShowTables& statement) const {
    send(show::tables(sql::find_database(environment, statement.database, patience()),
                      statement.full),
         statement.filter);
  }
  void operator()(const sql::ShowTableStatus& statement) const {
    send(show::table_status(sql::find_database(environment, statement.database, patience())),
         statement.filter);
  }
  void operator()(const sql::ShowColumns& statement) const {
    send(show::columns(sql::find_table(environment, statement.table, patience()), statement.full),
         statement.filter);
  }
  void operator()(const sql::ShowIndexes& statement) const {
    send(show::indexes(sql::find_table(environment, statement.table, patience())),
         statement.filter);
  }
  void operator()(const sql::ShowCreateTable& statement) const {
    send(show::create_table(sql::find_table(environment, statement.table, patience())));
  }

  // All of the assignments take effect, or none.
  void operator()(const sql::Set& statement) const {
    sql::Variables variables = environment.variables;
    for (const auto& [name, expression] : statement.assignments) {
      const auto value = expression ? std::optional(evaluate(*expression)) : std::nullopt;
      if (auto warning = variables.set(name, value)) warnings.push_back(*std::move(warning));
    }
    environment.variables = std::move(variables);
  }
  void operator()(const sql::ShowVariables& statement) const {
    send(show::variables(environment.variables), statement.filter);
  }
  void operator()(const sql::ShowServer& statement) const {
    send(show::server(statement.topic), statement.filter);
  }
  void operator()(const sql::ShowWarnings& /*statement*/) const {
    warnings = earlier_warnings;
    send(show::warnings(warnings));
  }

  Patience patience() const { return environment.patience(stop); }
  // sql_select_limit is for the client's own SELECTs.
  sql::Environment without_row_limit() const {
    sql::Environment unlimited = environment;
    unlimited.variables.set("sql_select_limit", std::nullopt);
    return unlimited;
  }
  void select(const std::string& query) const {
    sql::run_query(query, {}, without_row_limit(), sink, stop);
  }
  void send(const show::Table& table, const sql::ShowFilter& filter = {}) const {
    sql::Environment extended = without_row_limit();
    extended.names.provided.push_back({"", "shown", table});
    sql::run_query("SELECT * FROM shown()" + where_clause(filter, table->columns().front().name),
                   {}, extended, sink, stop);
  }
  Value evaluate(const std::string& expression) const {
    FirstValue first;
    sql::run_query("SELECT (" + expression + ')', {}, without_row_limit(), first, stop);
    return first.value;
  }
  void define(const sql::ObjectName& table, const TableStatement& statement) const {
    const std::string database = environment.resolve(table).name;
    refuse_system_database(database);
    folder.run_table_statement(database, statement, stop);
  }
  void settle_target(JobDefinition& job) const {
    if (job.target_catalog.empty()) job.target_catalog = environment.current_catalog;
    if (equals_ignoring_case(job.target_catalog, sql::kEmbeddedCatalog)) job.target_catalog.clear();
    if (job.target_database.empty()) job.target_database = environment.database_of({});
    if (job.target_catalog.empty()) refuse_system_database(job.target_database);
  }
  void refuse_system_database(std::string_view name) const {
    for (const sql::ProvidedTable& table : environment.names.provided) {
      if (!equals_ignoring_case(table.database, name)) continue;
      throw Error(Reason::kReadOnly, "'{}' is a read-only system database. Use another name.",
                  name);
    }
  }

  DataFolder& folder;
  const sql::Client& client;
  const User& user;
  sql::Environment& environment;
  const Warnings& earlier_warnings;
  Warnings& warnings;
  std::optional<sql::Profile>& profile;
  std::span<const Value> parameters;
  sql::ResultSink& sink;
  const std::stop_token& stop;
};

class FolderSession final : public sql::Session {
 public:
  FolderSession(DataFolder& folder, sql::Client client)
      : folder_(&folder),
        client_(std::move(client)),
        logged_in_(folder.users().find(client_.user).value_or(access::Users::Entry()).user),
        environment_{names_in(folder), initial_variables(), client_.user, client_.connection_id} {}

  void execute(std::string_view text, std::span<const Value> parameters, sql::ResultSink& sink,
               const std::stop_token& stop) override {
    const Warnings earlier = std::exchange(warnings_, {});
    repeats_warnings_ = false;
    // SQLite binds a query's parameters. Our own statements take theirs as literals.
    const sql::Statement statement = parameters.empty() || sql::is_query(text)
                                         ? sql::parse(text)
                                         : sql::parse(sql::with_parameters(text, parameters));
    const User user = current_user();
    check_right(user, statement);
    repeats_warnings_ = std::holds_alternative<sql::ShowWarnings>(statement);
    std::visit(StatementRunner{*folder_, client_, user, environment_, earlier, warnings_, profile_,
                               parameters, sink, stop},
               statement);
  }

  std::vector<sql::ResultColumn> describe(std::string_view text,
                                          const std::stop_token& stop) override {
    if (!sql::is_query(text) && sql::count_parameters(text) > 0) return {};
    const sql::Statement statement = sql::parse(text);
    const auto* query = std::get_if<sql::Query>(&statement);
    if (query == nullptr) return {};
    check_right(current_user(), statement);
    const sql::StreamQuery streams = sql::extract_stream_calls(query->text);
    return sql::describe_query(streams.text, with_streams(environment_, streams, *folder_, stop),
                               stop);
  }

  // The protocol has one string for both parts, and a database's own name may have a dot too.
  void use(const std::string& database, const std::stop_token& stop) override {
    current_user();
    const std::size_t dot = database.find('.');
    const std::string first = database.substr(0, dot);
    const bool has_catalog =
        dot != std::string::npos &&
        (equals_ignoring_case(first, sql::kEmbeddedCatalog) || folder_->catalogs().find(first));
    enter_database(environment_,
                   has_catalog ? sql::ObjectName{first, database.substr(dot + 1)}
                               : sql::ObjectName{"", database},
                   stop);
  }

  void reset() override {
    environment_.variables = initial_variables();
    warnings_.clear();
    profile_.reset();
  }

  std::size_t warning_count() const override { return repeats_warnings_ ? 0 : warnings_.size(); }
  bool autocommit() const override { return environment_.variables.autocommit(); }
  Duration write_timeout() const override { return environment_.variables.write_timeout(); }
  Duration idle_timeout() const override { return environment_.variables.idle_timeout(); }

 private:
  // Looked up for each statement, so that REVOKE and DROP USER reach open connections.
  User current_user() const {
    const auto entry = folder_->users().find(client_.user);
    if (entry && entry->user.created == logged_in_.created) return entry->user;
    throw Error(Reason::kForbidden, "access denied: the user {} was dropped.", client_.user);
  }

  sql::Variables initial_variables() const {
    sql::Variables variables(client_.server_version);
    if (const auto seconds = client_.idle_timeout) {
      variables.set("wait_timeout", Value::integer(seconds->count()));
    }
    return variables;
  }

  DataFolder* folder_;
  sql::Client client_;
  User logged_in_;
  sql::Environment environment_;
  Warnings warnings_;
  bool repeats_warnings_ = false;        // the last statement only showed them
  std::optional<sql::Profile> profile_;  // of the last SELECT
};

}  // namespace

std::unique_ptr<sql::Session> open_session(DataFolder& folder, sql::Client client) {
  return std::make_unique<FolderSession>(folder, std::move(client));
}

std::unique_ptr<sql::Session> open_own_session(DataFolder& folder) {
  return open_session(folder, {.user = std::string(kRootUser)});
}

}  // namespace millrace
