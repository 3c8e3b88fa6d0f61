#include "connectors/mysql/source.h"

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/checks.h"
#include "connectors/mysql/collator.h"
#include "connectors/mysql/log_reader.h"
#include "connectors/mysql/positions.h"
#include "connectors/mysql/table_extras.h"
#include "connectors/mysql/table_reader.h"

namespace millrace::mysql_source {
namespace {

class MySqlSource final : public Source {
 public:
  MySqlSource(const JobSpec& job, const std::filesystem::path& spool) : link_(job, spool) {}

  void interrupt() override { link_.server.interrupter().interrupt(); }
  void rest() override {
    link_.copying.trim();
    link_.catalog.trim(/*keep=*/1);
  }

  void check(Findings& findings) override { check_server(link_, findings); }
  void warn_of_retention(Findings& findings) override { check_log_retention(link_, findings); }
  std::vector<SourceTable> list_tables(const TableFilter& wanted) override {
    return mysql_source::list_tables(link_, wanted);
  }
  std::vector<TableSize> estimate(const std::vector<const TableSchema*>& tables) override {
    return estimate_sizes(*link_.catalog.take(), tables);
  }
  bool is_current(const TableSchema& schema) override {
    const ServerFacts facts = link_.facts();
    return mysql_source::is_current(*link_.catalog.take(), facts, schema);
  }
  SchemaChange compare(const TableSchema& before, const TableSchema& after) const override {
    return compare_schemas(before, after);
  }
  TableExtras read_extras(const TableSchema& schema) override {
    return blame_table(*this, schema, [&] {
      return extras_in(link_.query("SHOW CREATE TABLE " + sql_name(schema.name)).at(0).text(1),
                       schema);
    });
  }

  LogPosition start_log(const std::vector<const TableSchema*>& /*tables*/,
                        TaskControl& /*control*/) override {
    return start_position(link_);
  }
  void check_start() override { open_log(start_position(link_), LogDelivery::kStreamed); }
  void check_history(const LogPosition& position) override {
    mysql_source::check_history(link_, position);
  }
  std::unique_ptr<LogReader> open_log(const LogPosition& position,
                                      LogDelivery /*delivery*/) override {
    Findings findings;
    check_binlog_settings(link_, findings);
    findings.refuse_on_problems(Reason::kSourceError);
    check_history(position);
    check_retention(link_, position);
    return open_log_reader(link_, position);
  }
  // Nothing is kept on the source.
  void drop_log() override {
    std::error_code ignored;
    std::filesystem::remove_all(link_.spool, ignored);
  }
  std::vector<std::string> drop_log_sql() const override { return {}; }

  LogPosition log_end() override {
    const ServerFacts facts = link_.facts();
    return mysql_source::log_end(*link_.catalog.take(), facts);
  }
  // A transaction is in the binlog before it is visible.
  LogPosition watermark() override { return log_end(); }
  LogStatus log_status(const LogPosition& applied) override {
    return mysql_source::log_status(link_, applied);
  }

  std::optional<IntegerKeys> integer_keys(const Scan& scan) override {
    return blame_table(*this, scan.schema, [&] { return TableReader(link_, scan).integer_keys(); });
  }
  std::optional<Key> nth_key(const Scan& scan, const std::optional<Key>& after,
                             std::int64_t count) override {
    return blame_table(*this, scan.schema,
                       [&] { return TableReader(link_, scan).nth_key(after, count); });
  }
  ChunkRead read_chunk(const Scan& scan, const KeyRange& range, const ChunkLimits& limits,
                       RowBatch& rows) override {
    return blame_table(*this, scan.schema,
                       [&] { return TableReader(link_, scan).read_chunk(range, limits, rows); });
  }
  LogPosition read_rows(const TableSchema& schema, const std::vector<std::size_t>& columns,
                        const std::vector<Key>& values, RowBatch& rows,
                        const std::function<void()>& drain) override {
    return blame_table(*this, schema, [&] {
      return TableReader(link_, {schema, std::nullopt}).read_rows(columns, values, rows, drain);
    });
  }
  WholeRead read_whole(const TableSchema& schema, RowBatch& rows,
                       const std::function<void()>& drain) override {
    return blame_table(*this, schema, [&] {
      return TableReader(link_, {schema, std::nullopt}).read_whole(rows, drain);
    });
  }
  std::unique_ptr<Collator> open_collator(const Column& column) override {
    return mysql_source::open_collator(link_, column);
  }

 private:
  Link link_;
};

Properties describe_position(const LogPosition& position) {
  Properties members = {{"file", position.file}, {"pos", std::to_string(position.offset)}};
  if (position.gtids) members["gtids"] = position.gtids->to_string();
  return members;
}

}  // namespace

const SourceConnector& source_connector() {
  static const SourceConnector connector{
      .kind = "mysql",
      .syntax = {.url_schemes = {"mysql", "mariadb"}, .own_properties = {"server_id"}},
      .check_properties = [](const JobSpec& job, Findings& found) { LogSettings::of(job, found); },
      .make_source = [](const JobSpec& job, const std::filesystem::path& spool)
          -> std::unique_ptr<Source> { return std::make_unique<MySqlSource>(job, spool); },
      .describe = describe_position,
      .slot_name = [](const JobSpec& /*job*/) { return std::string(); },
  };
  return connector;
}

}  // namespace millrace::mysql_source
