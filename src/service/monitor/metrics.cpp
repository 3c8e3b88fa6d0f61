#include "service/monitor/metrics.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>

#include "core/followed_table.h"
#include "core/text.h"
#include "platform/files.h"
#include "sql/answer.h"

namespace millrace::monitor {
namespace {

// A value that is NULL gives no sample.
struct Metric {
  std::string_view name;
  std::string_view expression;
  std::string_view help;
};

constexpr auto kJobMetrics = std::to_array<Metric>({
    {"millrace_job_health",
     "CASE Health WHEN 'OK' THEN 0 WHEN 'RETRYING' THEN 1 WHEN 'STOPPED' THEN 2 ELSE 3 END",
     "0 is OK, 1 RETRYING, 2 STOPPED and 3 NEEDS_ACTION."},
    {"millrace_lag_seconds", "LagSeconds", "How far the copy is behind its source."},
    {"millrace_lag_bytes", "LagBytes", "The source's log that is yet to be applied."},
    {"millrace_source_retained_bytes", "RetainedBytes",
     "The log that the source keeps for the job."},
    {"millrace_rows_total", "json_extract(LoadStatistic, '$.scannedRows')",
     "Rows copied and changes applied."},
    {"millrace_loaded_bytes_total", "json_extract(LoadStatistic, '$.loadBytes')",
     "The size of the rows copied and changes applied."},
    {"millrace_tasks_succeeded_total", "SucceedTaskCount",
     "Chunks and stretches of log committed."},
    {"millrace_tasks_failed_total", "FailedTaskCount", "Tasks that failed."},
    {"millrace_last_event_timestamp_seconds", "LastSourceEventTimestamp",
     "When the source committed the last change applied."},
});

constexpr auto kCopyMetrics = std::to_array<Metric>({
    {"millrace_copy_done_rows", "sum(RowsCopied)", "Rows read by the tables' latest copies."},
    {"millrace_copy_estimated_rows", "sum(RowsEstimated)", "Rows that those copies will have."},
});

constexpr auto kCacheMetrics = std::to_array<Metric>({
    {"millrace_cache_hits_total", "HIT_COUNT", "Look-ups that a metadata cache answered."},
    {"millrace_cache_misses_total", "MISS_COUNT", "Look-ups that it could not answer."},
    {"millrace_cache_load_failures_total", "LOAD_FAILURE_COUNT", "Loads that failed."},
    {"millrace_cache_evictions_total", "EVICTION_COUNT", "Entries that it gave up."},
    {"millrace_cache_size", "ESTIMATED_SIZE", "What it holds, in the unit of its capacity."},
});

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : to_valid_utf8(value)) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

class Exposition {
 public:
  explicit Exposition(sql::Session& session) : session_(session) {}

  // The names of counters end in _total, as Prometheus asks.
  void begin(std::string_view name, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }

  template <typename Number>
  void add(Number value, std::string_view labels = "") {
    text += labels.empty() ? fmt::format("{} {}\n", name_, value)
                           : fmt::format("{}{{{}}} {}\n", name_, labels, value);
  }

  // One query for all of the metrics, so that they show one moment.
  void add_query(std::span<const Metric> metrics, std::string_view labels, std::string_view from) {
    const auto expression_of = [](const Metric& metric) { return metric.expression; };
    const sql::Answer answer =
        ask(session_, fmt::format("SELECT {}, {} FROM {}", join_each(metrics, ", ", expression_of),
                                  labels, from));
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      begin(metrics[i].name, metrics[i].help);
      for (const sql::Answer::Row& row : answer.rows) {
        std::vector<std::string> pairs;
        for (std::size_t column = metrics.size(); column < answer.names.size(); ++column) {
          pairs.push_back(label(answer.names[column], row.text(column)));
        }
        if (const auto value = row.number(i)) add(*value, join(pairs, ","));
      }
    }
  }

  // Every state has a sample, so that an alert sees a zero and not a gap.
  void add_table_counts() {
    std::map<std::string, std::map<std::string, std::int64_t, std::less<>>> counts;
    for (const sql::Answer::Row& row :
         ask(session_, "SELECT JobName, State, count(*) FROM job_tables() GROUP BY 1, 2").rows) {
      counts[row.text(0)][row.text(1)] = row.number(2).value();
    }
    begin("millrace_tables", "The job's tables in each state.");
    for (auto& [job, by_state] : counts) {
      for (int state = 0; state <= static_cast<int>(TableState::kDropped); ++state) {
        const std::string word(to_string(static_cast<TableState>(state)));
        add(by_state[word], label("job_name", job) + ',' + label("state", word));
      }
    }
  }

  std::string text;

 private:
  sql::Session& session_;
  std::string_view name_;
};

void add_process_metrics(Exposition& out, const ServiceFacts& service) {
  out.begin("millrace_build_info", "Always 1.");
  out.add(1, label("version", service.version));
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(service.data_folder, error);
  out.begin("millrace_data_folder_free_bytes", "Room left on the data folder's disk.");
  if (!error) out.add(space.available);
  out.begin("process_start_time_seconds", "When the service started.");
  out.add(service.started / 1000);
  out.begin("process_cpu_seconds_total", "CPU time used.");
  out.add(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  const std::string sizes = read_file("/proc/self/statm").value_or("0 0");
  out.begin("process_resident_memory_bytes", "Memory in use.");
  out.add(parse_number<std::int64_t>(split_unquoted(sizes, ' ').at(1)).value_or(0) * getpagesize());
}

}  // namespace

std::string metrics_text(sql::Session& session, const ServiceFacts& service) {
  constexpr std::array kError{Metric{"millrace_job_error", "1", "1, for as long as it is paused."}};
  Exposition out(session);
  out.add_query(kJobMetrics, "Name AS job_name", "jobs()");
  out.add_query(kError, "Name AS job_name, json_extract(ErrorMsg, '$.reason') AS reason",
                "jobs() WHERE ErrorMsg IS NOT NULL");
  out.add_table_counts();
  out.add_query(kCopyMetrics, "JobName AS job_name", "job_tables() GROUP BY JobName");
  out.add_query(kCacheMetrics, "CATALOG_NAME AS catalog, ENTRY_NAME AS entry",
                "information_schema.catalog_meta_cache_statistics");
  add_process_metrics(out, service);
  return std::move(out.text);
}

}  // namespace millrace::monitor
