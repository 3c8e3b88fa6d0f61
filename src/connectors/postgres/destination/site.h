#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "connectors/postgres/destination/layout.h"
#include "connectors/postgres/destination/session.h"
#include "core/job_options.h"
#include "core/target_name.h"
#include "platform/pool.h"

namespace millrace::postgres::destination {

// Beside each row of a bag, so that a delete can find it.
inline constexpr std::string_view kHashColumn = "_millrace_hash";

// What the parts of one run of a job share at its destination.
struct Site {
  Site(const Endpoint& endpoint, JobSpec spec)
      : job(std::move(spec)), server(endpoint, Role::kDestination) {}

  const std::string& schema() const { return job.definition.target_database; }
  std::string default_type(const TableSchema& table, std::size_t column) const {
    return destination::default_type(table, column, job.definition.source_kind == "postgres");
  }

  TableName target_of(const FollowedTable& table) const {
    return parse_target(table.target, schema());
  }
  // The name of a table or an index that the job keeps for itself.
  std::string own_name(std::string_view what) const {
    return fmt::format("{}_{}_{}", kReservedPrefix, job.uid, what);
  }
  // Holds a new copy, or an audit's rows.
  TableName shadow_of(const FollowedTable& table) const {
    return {target_of(table).schema, own_name(fmt::format("shadow_{}", table.id))};
  }
  TableName parking_of(TableId table) const {
    return {schema(), own_name(fmt::format("parked_{}", table))};
  }

  const JobSpec job;
  Server server;
  Pool<Session> sessions{[this] { return std::make_unique<Session>(server, job.uid); }};
  Layouts layouts;

  // Of the claim.
  std::atomic<std::int64_t> epoch = 0;
  std::atomic<std::int64_t> commits = 0;  // the destination has at least so many
  std::mutex parking_mutex;
  std::set<TableId> parked;  // the tables that had parked rows at the last commit
  std::mutex keys_mutex;
  std::set<TableId> keys_held_up;  // the tables whose postponed key gave way to a reader
};

}  // namespace millrace::postgres::destination
