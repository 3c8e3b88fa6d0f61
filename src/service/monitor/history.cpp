#include "service/monitor/history.h"

#include <utility>

#include "core/text.h"
#include "platform/clock.h"
#include "platform/log.h"
#include "sql/answer.h"

namespace millrace::monitor {
namespace {

constexpr Duration kSampleInterval = std::chrono::seconds(5);
constexpr std::size_t kSamplesKept = std::chrono::hours(1) / kSampleInterval;

std::string number_or_null(std::optional<std::int64_t> number) {
  return number ? std::to_string(*number) : "null";
}

}  // namespace

History::History(std::unique_ptr<sql::Session> session)
    : session_(std::move(session)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void History::run(const std::stop_token& stop) {
  do {
    try {
      take_samples();
    } catch (const std::exception& error) {
      log::warning("the dashboard's charts miss a sample: {}", error.what());
    }
  } while (sleep_unless_stopped(kSampleInterval, stop));
}

void History::take_samples() {
  const sql::Answer jobs = ask(*session_, R"(
      SELECT Name, Id, json_extract(LoadStatistic, '$.scannedRows'), LagSeconds, RetainedBytes
      FROM jobs())");
  const UnixMillis now = system_clock().calendar_time();
  const std::lock_guard lock(mutex_);
  std::map<std::string, Series> earlier = std::exchange(series_, {});
  for (const sql::Answer::Row& job : jobs.rows) {
    Series& series = series_[job.text(0)] = std::move(earlier[job.text(0)]);
    if (series.job_id != job.number(1)) series = {job.number(1).value()};
    if (series.samples.size() == kSamplesKept) series.samples.pop_front();
    series.samples.push_back({now, job.number(2).value_or(0), job.number(3), job.number(4)});
  }
}

std::string History::json(const std::string& job) const {
  const auto object_of = [](const Sample& sample) {
    return fmt::format(R"({{"Time":{},"Rows":{},"LagSeconds":{},"RetainedBytes":{}}})", sample.time,
                       sample.rows, number_or_null(sample.lag_seconds),
                       number_or_null(sample.retained_bytes));
  };
  const std::lock_guard lock(mutex_);
  const auto found = series_.find(job);
  if (found == series_.end()) return "[]";
  return '[' + join_each(found->second.samples, ",\n", object_of) + ']';
}

}  // namespace millrace::monitor
