#include "service/engine/stream_reader.h"

#include <chrono>
#include <utility>

#include "platform/random.h"
#include "replication/table_plan.h"
#include "service/engine/connectors.h"
#include "service/engine/killable.h"
#include "service/stream/options.h"
#include "sql/row_query.h"
#include "sql/syntax/stream_parser.h"

namespace millrace::stream {
namespace {

constexpr Duration kEventPatience = std::chrono::milliseconds(100);

std::shared_ptr<const JobSpec> reading_spec(const Properties& arguments) {
  Findings findings;
  auto spec = make_spec(random_uid(),
                        {.name = "cdc_stream",
                         .source_kind = sql::stream_source_kind(arguments),
                         .source = arguments,
                         .stream = StreamInsert{.select_list = {"*"}}},
                        findings);
  if (spec->options.copies_rows()) {
    findings.problem(
        R"(a query reads cdc_stream from a place in the log, and copies no rows. Set "offset" to )"
        R"(a position in JSON, or create a job.)");
  }
  // Its first line would go to whichever server the query names.
  if (!spec->options.endpoint.password_file.empty()) {
    findings.problem(R"(a query cannot read a file. Give "password", not "password_file".)");
  }
  const bool needs_slot = !source_connector(spec->definition.source_kind).slot_name(*spec).empty();
  if (needs_slot && !(arguments.contains("slot_name") && arguments.contains("publication_name"))) {
    findings.problem(
        R"(a query makes nothing on the source. Give the "slot_name" and "publication_name" of )"
        R"(ones that exist.)");
  }
  findings.refuse_on_problems();
  return spec;
}

FollowedTable find_changed_table(Source& source, const JobOptions& options) {
  Findings findings;
  source.check(findings);
  findings.refuse_on_problems();
  const std::vector<SourceTable> found =
      source.list_tables([&](const TableName& name) { return options.selection.includes(name); });
  if (found.size() != 1) {
    throw Error(Reason::kNotFound, R"("table" matches {} tables on the source. Name exactly one.)",
                found.size());
  }
  FollowedTable table = plan_table(found.front(), options);
  if (table.state == TableState::kSkipped) throw Error(Reason::kInvalid, "{}", table.note);
  table.id = 1;
  table.state = TableState::kLive;
  return table;
}

// What all scans of one call share.
struct ChangeRange {
  FollowedTable table;
  LogPosition start;
  LogPosition end;
  bool with_deletes = false;
};

class ChangeCursor final : public RowCursor {
 public:
  ChangeCursor(Source& source, const ChangeRange& range, Duration timeout)
      : range_(range),
        deadline_(std::chrono::steady_clock::now() + timeout),
        log_(source.open_log(range.start, LogDelivery::kStreamed)) {
    log_->follow(range.table);
  }

  bool next(RowBatch& rows) override {
    rows.clear();
    while (rows.empty() && (in_transaction_ || !log_->position().covers(range_.end))) {
      if (std::chrono::steady_clock::now() >= deadline_) {
        throw Error(Reason::kTimeout, "cdc_stream did not reach the end of the log in time.");
      }
      take(log_->next(kEventPatience), rows);
    }
    return !rows.empty();
  }

 private:
  void take(const LogEvent& event, RowBatch& rows) {
    using Kind = LogEvent::Kind;
    const std::vector<std::size_t>& key = range_.table.schema.key;
    switch (event.kind) {
      case Kind::kBegin: in_transaction_ = true; break;
      case Kind::kCommit: in_transaction_ = false; break;
      case Kind::kUpdate:
        if (event.before && (key.empty() || event.before.pick(key) != event.after.pick(key))) {
          append(event.before, /*deleted=*/true, rows);
        }
        [[fallthrough]];
      case Kind::kInsert: append(event.after, /*deleted=*/false, rows); break;
      case Kind::kDelete: append(event.before, /*deleted=*/true, rows); break;
      case Kind::kCheckTable:
        if (log_->fits(event.table)) break;
        [[fallthrough]];
      case Kind::kAltered:
      case Kind::kCopyAgain:
        throw Error(Reason::kSchemaChanged,
                    "{} was altered after that offset, or changed in a way that the log does not "
                    "spell out. Read from a later one.",
                    range_.table.schema.name.qualified());
      case Kind::kNone:
      case Kind::kTruncate:
      case Kind::kCascade: break;
    }
  }

  void append(RowView row, bool deleted, RowBatch& rows) const {
    if (deleted && !range_.with_deletes) return;
    for (std::size_t i = 0; i < row.width(); ++i) {
      rows.append(row[i].is_absent() ? ValueView() : row[i]);
    }
    if (range_.with_deletes) rows.append(ValueView::integer(deleted ? 1 : 0));
  }

  const ChangeRange& range_;
  Instant deadline_;
  std::unique_ptr<LogReader> log_;
  bool in_transaction_ = false;
};

class ChangeTable final : public WholeTable {
 public:
  ChangeTable(const JobSpec& spec, const std::filesystem::path& spool, Duration timeout,
              const std::stop_token& stop)
      : spool_(spool / spec.uid),
        timeout_(timeout),
        source_(source_connector(spec.definition.source_kind).make_source(spec, spool_), stop) {
    TaskControl control;
    range_ = {find_changed_table(*source_, spec.options), source_->start_log({}, control),
              source_->watermark(), includes_delete_sign(spec.definition.source)};
    columns_ = range_.table.schema.columns;
    if (range_.with_deletes)
      columns_.push_back({std::string(sql::kDeleteSign), {TypeKind::kInteger}});
  }
  ~ChangeTable() override {
    std::error_code ignored;
    std::filesystem::remove_all(spool_, ignored);
  }

  const std::vector<Column>& columns() const override { return columns_; }
  std::unique_ptr<RowCursor> scan_all() const override {
    return std::make_unique<ChangeCursor>(*source_, range_, timeout_);
  }

 private:
  std::filesystem::path spool_;
  Duration timeout_;
  Killable<Source> source_;
  ChangeRange range_;
  std::vector<Column> columns_;
};

}  // namespace

std::shared_ptr<const TableProvider> read_changes(const Properties& arguments,
                                                  const std::filesystem::path& spool,
                                                  Duration timeout, const std::stop_token& stop) {
  return std::make_shared<ChangeTable>(*reading_spec(arguments), spool, timeout, stop);
}

}  // namespace millrace::stream
