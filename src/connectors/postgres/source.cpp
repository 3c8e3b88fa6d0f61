#include "connectors/postgres/source.h"

#include <algorithm>

#include "connectors/postgres/checks.h"
#include "connectors/postgres/log_reader.h"
#include "connectors/postgres/schema_diff.h"
#include "connectors/postgres/shape.h"
#include "connectors/postgres/slot.h"
#include "connectors/postgres/table_extras.h"
#include "connectors/postgres/table_reader.h"

namespace millrace::postgres {
namespace {

// Another PostgreSQL takes an array as this one prints it, with the bounds that JSON would lose.
void pass_arrays_as_text(SourceTable& table) {
  for (Column& column : table.schema.columns) {
    if (column.type.kind == TypeKind::kJson && Encoding::of(column).portable_type.ends_with(']'))
      column.type = {TypeKind::kText};
  }
}

class PostgresSource final : public Source {
 public:
  explicit PostgresSource(const JobSpec& job)
      : link_(job),
        keeps_arrays_(job.definition.target_kind == job.definition.source_kind),
        copies_rows_(job.options.copies_rows()) {}

  void interrupt() override { link_.server.interrupter().interrupt(); }
  void rest() override {
    link_.copying.trim();
    link_.catalog.trim(/*keep=*/1);
  }

  void check(Findings& findings) override { check_server(link_, findings); }
  void warn_of_retention(Findings& findings) override { check_log_retention(link_, findings); }

  std::vector<SourceTable> list_tables(const TableFilter& wanted) override {
    auto tables = postgres::list_tables(*link_.catalog.take(), link_.server, link_.log, wanted);
    if (keeps_arrays_) std::ranges::for_each(tables, pass_arrays_as_text);
    return tables;
  }
  std::vector<TableSize> estimate(const std::vector<const TableSchema*>& tables) override {
    return estimate_sizes(*link_.catalog.take(), tables);
  }
  bool is_current(const TableSchema& schema) override {
    return has_signature(link_.query(signature_sql(schema)), schema);
  }
  SchemaChange compare(const TableSchema& before, const TableSchema& after) const override {
    return compare_schemas(before, after);
  }
  TableExtras read_extras(const TableSchema& schema) override {
    return blame_table(*this, schema,
                       [&] { return postgres::read_extras(*link_.catalog.take(), schema); });
  }

  LogPosition start_log(const std::vector<const TableSchema*>& tables,
                        TaskControl& control) override {
    if (!tables.empty()) connect_ahead();
    return postgres::start_log(link_, tables, control);
  }
  void check_start() override { postgres::check_start(link_); }
  void check_history(const LogPosition& position) override {
    postgres::check_history(link_, position);
  }
  std::unique_ptr<LogReader> open_log(const LogPosition& position, LogDelivery delivery) override {
    check_history(position);
    return open_log_reader(link_, position, delivery);
  }
  void drop_log() override { postgres::drop_log(link_); }
  std::vector<std::string> drop_log_sql() const override {
    return postgres::drop_log_sql(link_.log);
  }

  LogPosition log_end() override {
    // A record that is cut cannot be decoded yet. Few are longer than this.
    constexpr Lsn kRecordBytes = 4 * kWalPageBytes;
    const Lsn flushed = link_.flushed();
    return link_.server.position(may_cut_a_record(flushed) ? flushed - kRecordBytes : flushed);
  }
  LogPosition watermark() override { return link_.watermark(); }

  LogStatus log_status(const LogPosition& applied) override {
    const Lsn flushed = link_.flushed();
    const auto bytes_since = [&](Lsn lsn) {
      return static_cast<std::int64_t>(flushed - std::min(lsn, flushed));
    };
    LogStatus status{link_.server.position(flushed)};
    if (status.end.server == applied.server) status.bytes_behind = bytes_since(applied.offset);
    if (const auto slot = read_slot(link_); slot && slot->restart != 0) {
      status.bytes_retained = bytes_since(slot->restart);
    }
    return status;
  }

  std::optional<IntegerKeys> integer_keys(const Scan& scan) override {
    return blame_table(*this, scan.schema,
                       [&] { return postgres::integer_keys(*link_.catalog.take(), scan); });
  }
  std::optional<Key> nth_key(const Scan& scan, const std::optional<Key>& after,
                             std::int64_t count) override {
    return blame_table(*this, scan.schema, [&] {
      return postgres::nth_key(*link_.catalog.take(), scan, after, count);
    });
  }
  ChunkRead read_chunk(const Scan& scan, const KeyRange& range, const ChunkLimits& limits,
                       RowBatch& rows) override {
    return blame_table(*this, scan.schema, [&] {
      return postgres::read_chunk(*link_.copying.take(), link_.watermarks, scan, range, limits,
                                  rows);
    });
  }
  LogPosition read_rows(const TableSchema& schema, const std::vector<std::size_t>& columns,
                        const std::vector<Key>& values, RowBatch& rows,
                        const std::function<void()>& drain) override {
    return blame_table(*this, schema, [&] {
      return postgres::read_rows(*link_.copying.take(), link_.watermarks, schema, columns, values,
                                 rows, drain);
    });
  }
  WholeRead read_whole(const TableSchema& schema, RowBatch& rows,
                       const std::function<void()>& drain) override {
    return blame_table(*this, schema, [&] {
      return postgres::read_whole(*link_.copying.take(), link_.watermarks, schema, rows, drain);
    });
  }

 private:
  // A login takes many round trips, and a new job would otherwise wait for each of these in turn.
  void connect_ahead() {
    link_.replicating.make_ahead();
    link_.catalog.make_ahead();
    if (copies_rows_) link_.copying.make_ahead();
  }

  Link link_;
  bool keeps_arrays_;
  bool copies_rows_;
};

}  // namespace

const SourceConnector& source_connector() {
  static const SourceConnector connector{
      .kind = "postgres",
      .syntax = {.url_schemes = {"postgresql", "postgres"},
                 .own_properties = {"schema", "slot_name", "publication_name"},
                 .default_schema = "public"},
      .shows_renames = true,
      .check_properties = [](const JobSpec& job, Findings& found) { LogSettings::of(job, found); },
      .make_source = [](const JobSpec& job, const std::filesystem::path& /*spool*/)
          -> std::unique_ptr<Source> { return std::make_unique<PostgresSource>(job); },
      .describe =
          [](const LogPosition& at) {
            return Properties{{"lsn", std::to_string(at.offset)}};
          },
      .slot_name = [](const JobSpec& job) { return LogSettings::of(job).slot; },
  };
  return connector;
}

}  // namespace millrace::postgres
