#include "connectors/postgres/admission.h"

#include "connectors/postgres/slot.h"
#include "core/text.h"
#include "platform/clock.h"

namespace millrace::postgres {

std::map<std::string, Admission::Writers> Admission::writers_by_relation() {
  std::map<std::string, Writers> writers;
  for (const TextRow& row : link_.query(R"(
           SELECT relation, virtualtransaction, coalesce(pid, 0) FROM pg_locks
           WHERE locktype = 'relation' AND granted AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))")) {
    writers[row.text(0)][row.text(1)] = row.text(2);
  }
  return writers;
}

bool Admission::try_publish(const std::vector<TablePtr>& tables) {
  std::vector<const TableSchema*> schemas;
  schemas.reserve(tables.size());
  for (const TablePtr& table : tables) schemas.push_back(&table->schema);
  bool succeeded = true;
  try {
    if (!publish(link_, schemas)) return true;
  } catch (const Error& error) {
    // A table that is locked is tried again; one that is gone waits for the next survey.
    if (error.reason() != Reason::kTableBusy && error.reason() != Reason::kSourceError) throw;
    succeeded = false;
  }
  for (const TablePtr& table : tables) newly_published_.insert(table->id);
  return succeeded;
}

// Each failure holds up the log for a second or two, so a table that fails is left alone a while.
void Admission::publish_new(const std::vector<TablePtr>& tables) {
  constexpr auto kRetryDelay = std::chrono::seconds(5);
  std::vector<TablePtr> due;
  for (const TablePtr& table : tables) {
    const auto failed = unpublished_.find(table->id);
    if (failed != unpublished_.end() && system_clock().now() < failed->second) continue;
    unpublished_.erase(table->id);
    due.push_back(table);
  }
  if (due.empty() || (due.size() > 1 && try_publish(due))) return;
  for (const TablePtr& table : due) {
    if (!try_publish({table})) unpublished_[table->id] = system_clock().now() + kRetryDelay;
  }
}

std::vector<TableId> Admission::poll(const std::vector<TablePtr>& tables, Lsn applied,
                                     TaskControl& control) {
  std::vector<TablePtr> newcomers;
  for (const TablePtr& table : tables) {
    const auto gate = gates_.find(table->id);
    if (gate != gates_.end() && gate->second.copies == table->copies) continue;
    gates_.erase(table->id);
    newcomers.push_back(table);
  }
  publish_new(newcomers);

  std::map<std::string, Writers> locks = writers_by_relation();
  std::optional<Lsn> watermark;
  std::vector<TableId> admitted;
  std::string waiting_for;
  for (const TablePtr& table : tables) {
    if (unpublished_.contains(table->id)) {
      waiting_for = "a lock on the source, to publish " + table->schema.name.qualified();
      continue;
    }
    Writers writers = locks[table->schema.id];
    for (const Partition& partition : table->schema.partitions) writers.merge(locks[partition.id]);
    Gate& gate = gates_.try_emplace(table->id, Gate{table->copies, writers}).first->second;
    std::erase_if(gate.writers,
                  [&](const auto& writer) { return !writers.contains(writer.first); });
    if (!gate.writers.empty()) {
      if (!waiting_for.empty()) continue;
      const auto pids =
          join_each(gate.writers, ", ", [](const auto& writer) { return writer.second; });
      waiting_for = fmt::format("transactions that write to {} to end{}",
                                table->schema.name.qualified(), describe_sessions(link_, pids));
      continue;
    }
    if (!gate.opens_at) {
      if (!watermark) watermark = link_.watermark().offset;
      gate.opens_at = watermark;
    }
    if (applied < gate.opens_at) continue;
    admitted.push_back(table->id);
    gates_.erase(table->id);
    needs_restart_ = newly_published_.erase(table->id) != 0 || needs_restart_;
  }
  control.set_waiting_for(waiting_for);
  return admitted;
}

}  // namespace millrace::postgres
