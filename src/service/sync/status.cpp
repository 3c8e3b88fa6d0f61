#include "service/sync/status.h"

#include "sql/answer.h"

namespace millrace::sync {

Status read_status(sql::Session& session) {
  const sql::Answer jobs = ask(session, R"(
      SELECT Status = 'FINISHED', Health, json_extract(ErrorMsg, '$.msg'),
             iif(JobRuntimeMsg LIKE 'Waiting%', JobRuntimeMsg, ''), SlotName, LagSeconds,
             json_extract(LoadStatistic, '$.scannedRows')
      FROM jobs())");
  const sql::Answer::Row& job = jobs.rows.at(0);
  Status status{job.number(0) == 1, job.text(1),   job.text(2),          job.text(3),
                job.text(4),        job.number(5), job.number(6).value()};
  const sql::Answer tables = ask(session, R"(
      SELECT iif(min(SourceSchema) OVER () = max(SourceSchema) OVER (), '', SourceSchema || '.')
               || SourceTable AS name,
             State, RowsCopied, RowsEstimated, EtaSeconds, Note
      FROM job_tables() ORDER BY name)");
  for (const sql::Answer::Row& table : tables.rows) {
    status.tables.push_back({table.text(0), table.text(1), table.number(2).value(),
                             table.number(3).value(), table.number(4), table.text(5)});
  }
  return status;
}

}  // namespace millrace::sync
