#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "connectors/mysql/catalog_connection.h"
#include "connectors/mysql/log_settings.h"
#include "connectors/mysql/values/values.h"
#include "connectors/mysql/visibility.h"
#include "connectors/mysql/wire_connection.h"
#include "platform/pool.h"

namespace millrace::mysql_source {

// What the parts of one run of a job share: the server, and the connections to it.
struct Link {
  Link(const JobSpec& job, std::filesystem::path spool_folder)
      : server(job.options.endpoint),
        log(LogSettings::of(job)),
        selection(job.options.selection),
        spool(std::move(spool_folder)) {}

  TextRows query(const std::string& sql) { return catalog.take()->query(sql); }
  // No rows if the account may not ask.
  TextRows query_if_allowed(const std::string& sql);
  // Connects if need be.
  ServerFacts facts() {
    catalog.take();
    return server.facts();
  }
  QueryRows query_strings(const std::string& sql) { return as_strings(query(sql)); }

  Server server;
  const LogSettings log;
  const TableSelection selection;
  const std::filesystem::path spool;
  Pool<QueryConnection> catalog{[this] { return connect_for_catalog(server); }};
  Pool<WireConnection> copying{[this] { return std::make_unique<WireConnection>(server); }};
  Charsets charsets{[this](const std::string& sql) { return query_strings(sql); }};
  ReadBarrier barrier{server};
};

inline TextRows Link::query_if_allowed(const std::string& sql) {
  try {
    return query(sql);
  } catch (const ServerError& error) {
    if (error.reason() != Reason::kSourceDenied) throw;
    return {};
  }
}

}  // namespace millrace::mysql_source
