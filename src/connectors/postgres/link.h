#pragma once

#include <memory>
#include <string>

#include "connectors/postgres/catalog.h"
#include "connectors/postgres/catalog_connection.h"
#include "connectors/postgres/copy_connection.h"
#include "connectors/postgres/log_settings.h"
#include "connectors/postgres/watermarks.h"
#include "platform/pool.h"

namespace millrace::postgres {

// What the parts of one run of a job share: the server, and the connections to it.
struct Link {
  explicit Link(const JobSpec& job) : server(job.options.endpoint), log(LogSettings::of(job)) {}

  TextRows query(const std::string& sql) { return catalog.take()->query(sql); }
  Lsn flushed() { return flushed_lsn(*catalog.take()); }
  LogPosition watermark() { return watermarks.take(*catalog.take()); }

  Server server;
  const LogSettings log;
  Watermarks watermarks{server};
  Pool<Connection> catalog{[this] {
    auto connection = connect_for_catalog(server);
    prepare_signature(*connection);
    return connection;
  }};
  Pool<CopyConnection> copying{[this] {
    auto connection = std::make_unique<CopyConnection>(server, /*replication=*/false);
    prepare_signature(*connection);
    return connection;
  }};
  Pool<CopyConnection> replicating{
      [this] { return std::make_unique<CopyConnection>(server, /*replication=*/true); }};
};

}  // namespace millrace::postgres
