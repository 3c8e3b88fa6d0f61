#include "service/engine/status_tables.h"

#include <functional>
#include <utility>

#include "core/encoding.h"
#include "core/text.h"
#include "scheduler/job_control.h"
#include "service/engine/connectors.h"
#include "service/engine/job_status.h"
#include "sql/syntax/job_sql.h"

namespace millrace {
namespace {

// Builds a table a row at a time, each value beside the name of its column. The first row defines
// the columns, so the two cannot drift apart.
class TableBuilder {
 public:
  TableBuilder& text(std::string_view name, std::string_view value) {
    return add(name, TypeKind::kText, ValueView::text(value));
  }
  // NULL if empty, which the JSON functions would refuse.
  TableBuilder& json(std::string_view name, std::string_view value) {
    return add(name, TypeKind::kText, value.empty() ? ValueView() : ValueView::text(value));
  }
  TableBuilder& number(std::string_view name, std::optional<std::int64_t> value) {
    return add(name, TypeKind::kInteger, value ? ValueView::integer(*value) : ValueView());
  }
  TableBuilder& time(std::string_view name, UnixMillis value) {
    return add(name, TypeKind::kTimestamp,
               value != 0 ? ValueView::text(format_utc(value)) : ValueView());
  }

  std::vector<Column> columns;
  RowBatch rows;
  bool defining = false;

 private:
  TableBuilder& add(std::string_view name, TypeKind kind, ValueView value) {
    if (defining) {
      columns.push_back({std::string(name), {kind}});
    } else {
      rows.append(value);
    }
    return *this;
  }
};

void add_job_row(TableBuilder& row, const Job& job) {
  const JobRecord& record = *job.record;
  const JobDefinition shown = without_secrets(record.definition);
  const bool holds_log = record.position && record.status != JobStatus::kFinished;
  row.number("Id", record.id)
      .text("Name", shown.name)
      .text("Definer", shown.definer)
      .text("ExecuteType", "STREAMING")
      .text("RecurringStrategy", "")
      .text("Status", to_string(record.status))
      .text("ExecuteSql", sql::to_sql(shown))
      .time("CreateTime", record.created)
      .number("SucceedTaskCount", record.counts.succeeded)
      .number("FailedTaskCount", record.counts.failed)
      .number("CanceledTaskCount", record.counts.canceled)
      .text("Comment", shown.comment)
      .text("Properties", encode(shown.properties))
      .json("CurrentOffset", current_offset_json(job))
      .json("EndOffset", end_offset_json(job))
      .text("LoadStatistic", load_statistic_json(record.counts.rows, record.counts.bytes))
      .json("ErrorMsg", record.failure ? failure_json(*record.failure) : "")
      .text("JobRuntimeMsg", runtime_message(job))
      .number("LagBytes", holds_log ? lag_bytes(job) : std::nullopt)
      .number("LastSourceEventTimestamp", record.last_event_time != 0
                                              ? std::optional(record.last_event_time / 1000)
                                              : std::nullopt)
      .time("LastTaskSuccessTime", record.last_success_time)
      .number("LagSeconds", lag_seconds(job, system_clock().calendar_time()))
      .text("Health", health_of(job))
      .text("SlotName", job.spec ? slot_name(*job.spec) : "")
      .number("RetainedBytes",
              holds_log && job.log_status ? job.log_status->bytes_retained : std::nullopt);
}

std::string_view to_string(TaskStatus status) {
  switch (status) {
    case TaskStatus::kRunning: return "RUNNING";
    case TaskStatus::kSuccess: return "SUCCESS";
    case TaskStatus::kFailed: return "FAILED";
    case TaskStatus::kCanceled: break;
  }
  return "CANCELED";
}

void add_task_row(TableBuilder& row, const Job& job, const TaskReport& task) {
  row.number("TaskId", task.id)
      .number("JobId", job.record->id)
      .text("JobName", job.record->definition.name)
      .text("Label", fmt::format("{}_{}", job.record->id, task.id))
      .text("Status", to_string(task.status))
      .text("ErrorMsg", task.error)
      .time("CreateTime", task.started)
      .time("StartTime", task.started)
      .time("FinishTime", task.finished)
      .text("TrackingUrl", "")
      .text("LoadStatistic", load_statistic_json(task.rows, task.bytes))
      .text("User", job.record->definition.definer)
      .text("FirstErrorMsg", task.error)
      .json("RunningOffset", offset_json(job, task.split, task.position));
}

void add_task_rows(TableBuilder& rows, const Job& job) {
  std::vector<TaskReport> running;
  for (const auto& [id, task] : job.session.tasks) {
    if (auto report = report_of(id, task)) running.push_back(std::move(*report));
  }
  const std::size_t total = job.history.size() + running.size();
  for (std::size_t i = total - std::min(total, kTasksKept); i < job.history.size(); ++i) {
    add_task_row(rows, job, job.history[i]);
  }
  for (const TaskReport& task : running) add_task_row(rows, job, task);
}

void add_table_row(TableBuilder& row, const Job& job, const TableRecord& table) {
  const TableSummary& summary = table.summary;
  row.text("JobName", job.record->definition.name)
      .text("SourceTable", summary.name.table)
      .text("TargetTable", job.spec ? shown_target(*job.spec, summary.target) : "")
      .text("State", to_string(summary.state))
      .number("ChunksDone", table.chunks_done)
      .number("ChunksKnown", table.chunks_known)
      .number("RowsCopied", table.rows_copied)
      .number("RowsEstimated", summary.state == TableState::kLive && table.chunks_done > 0
                                   ? table.rows_copied
                                   : std::max(summary.estimate.rows, table.rows_copied))
      .number("EtaSeconds", eta_seconds(job, table, system_clock().now()))
      .text("Note", summary.note)
      .text("SourceSchema", summary.name.schema);
}

void add_table_rows(TableBuilder& rows, const Job& job) {
  for (const auto& [id, table] : job.record->tables) add_table_row(rows, job, table);
}

class FunctionCursor final : public RowCursor {
 public:
  explicit FunctionCursor(std::function<bool(RowBatch&)> next) : next_(std::move(next)) {}
  bool next(RowBatch& rows) override { return next_(rows); }

 private:
  std::function<bool(RowBatch&)> next_;
};

// Rows made on the scheduler's thread, so that they show one moment.
class SchedulerTable final : public WholeTable {
 public:
  using AddRows = std::function<void(TableBuilder&, const Job&)>;

  SchedulerTable(SchedulerThread& scheduler, const AddRows& add_one_row, AddRows add_rows)
      : scheduler_(scheduler), add_rows_(std::move(add_rows)) {
    const JobRecord blank;
    TableBuilder builder{.defining = true};
    add_one_row(builder, Job{.record = &blank});
    columns_ = std::move(builder.columns);
  }

  const std::vector<Column>& columns() const override { return columns_; }

  std::unique_ptr<RowCursor> scan_all() const override {
    TableBuilder builder{.rows = RowBatch(columns_.size())};
    scheduler_.call([&](const Scheduler& scheduler) {
      for (const auto& [id, job] : scheduler.jobs()) add_rows_(builder, job);
    });
    return std::make_unique<FunctionCursor>(
        [all = std::move(builder.rows)](RowBatch& rows) mutable {
          rows = std::exchange(all, RowBatch());
          return !rows.empty();
        });
  }

 private:
  SchedulerThread& scheduler_;
  AddRows add_rows_;
  std::vector<Column> columns_;
};

// One row for each table that has chunks, read from the system table a row at a time.
class ChunkListTable final : public WholeTable {
 public:
  ChunkListTable(SchedulerThread& scheduler, const ChunkTable& chunks)
      : scheduler_(scheduler), chunks_(chunks) {}

  const std::vector<Column>& columns() const override { return columns_; }

  std::unique_ptr<RowCursor> scan_all() const override {
    auto tables =
        scheduler_.call([](const Scheduler& scheduler) { return chunked_tables(scheduler); });
    auto reader = std::make_shared<ChunkTable::Reader>(chunks_);
    return std::make_unique<FunctionCursor>(
        [this, tables = std::move(tables), reader, next = std::size_t{0}](RowBatch& rows) mutable {
          rows.reset(columns_.size());
          if (next < tables.size()) add_row(rows, tables[next++], *reader);
          return !rows.empty();
        });
  }

 private:
  struct Entry {
    JobId job;
    std::shared_ptr<const JobSpec> spec;
    TableSummary table;
  };

  static std::vector<Entry> chunked_tables(const Scheduler& scheduler) {
    std::vector<Entry> tables;
    for (const auto& [id, job] : scheduler.jobs()) {
      for (const auto& entry : job.record->tables) {
        if (entry.second.chunks_known > 0) tables.push_back({id, job.spec, entry.second.summary});
      }
    }
    return tables;
  }

  static void add_row(RowBatch& rows, const Entry& entry, ChunkTable::Reader& reader) {
    const std::string chunks =
        join_each(reader.chunks_of(entry.job, entry.table.id), ",", [&](const ChunkRow& chunk) {
          return split_json(*entry.spec, entry.table, chunk.split, chunk.watermark);
        });
    rows.append(ValueView::integer(entry.table.id));
    rows.append(ValueView::integer(entry.job));
    rows.append(ValueView::text(entry.table.name.table));
    rows.append(ValueView::text('[' + chunks + ']'));
  }

  SchedulerThread& scheduler_;
  const ChunkTable& chunks_;
  std::vector<Column> columns_ = {{"id", {TypeKind::kInteger}},
                                  {"job_id", {TypeKind::kInteger}},
                                  {"table_name", {TypeKind::kText}},
                                  {"chunk_list", {TypeKind::kText}}};
};

}  // namespace

StatusTables make_status_tables(SchedulerThread& scheduler, const ChunkTable& chunks) {
  const auto blank_task = [](TableBuilder& row, const Job& job) { add_task_row(row, job, {}); };
  const auto blank_table = [](TableBuilder& row, const Job& job) { add_table_row(row, job, {}); };
  return {std::make_shared<SchedulerTable>(scheduler, add_job_row, add_job_row),
          std::make_shared<SchedulerTable>(scheduler, blank_task, add_task_rows),
          std::make_shared<SchedulerTable>(scheduler, blank_table, add_table_rows),
          std::make_shared<ChunkListTable>(scheduler, chunks)};
}

}  // namespace millrace
