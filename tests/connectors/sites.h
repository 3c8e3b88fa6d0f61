#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/iceberg/query/catalog.h"
#include "connectors/postgres/destination/destination.h"
#include "connectors/sqlite/destination.h"
#include "support/iceberg_replica.h"
#include "support/postgres_server.h"

namespace millrace {

// An empty database named `d`, for jobs to write to.
class Site {
 public:
  virtual ~Site() = default;
  virtual std::unique_ptr<Destination> open(const JobSpec& job) = 0;
  virtual std::unique_ptr<harness::SqlClient> outsider() = 0;
  // Shadows, audits and what is behind them.
  virtual std::vector<std::string> side_objects() = 0;
  virtual std::pair<const char*, const char*> extreme_dates() const {
    return {"-infinity", "infinity"};
  }

 protected:
  static std::vector<std::string> first_column(const harness::Rows& rows) {
    std::vector<std::string> cells;
    for (const harness::Row& row : rows) cells.push_back(row[0].value());
    return cells;
  }
};

class EmbeddedSite final : public Site {
 public:
  EmbeddedSite() { store_->create("d"); }
  std::unique_ptr<Destination> open(const JobSpec& job) override {
    return embedded::make_destination(store_, job);
  }
  std::unique_ptr<harness::SqlClient> outsider() override {
    return harness::open_sqlite(store_->find("d").value());
  }
  std::vector<std::string> side_objects() override {
    return first_column(
        outsider()->run("SELECT name FROM sqlite_schema WHERE name GLOB '_millrace*[0-9]*'"));
  }

 private:
  harness::ScratchFolder scratch_;
  std::shared_ptr<embedded::Store> store_ = std::make_shared<embedded::Store>(scratch_.path());
};

class PostgresSite final : public Site {
 public:
  PostgresSite() { server().connect()->run("DROP SCHEMA IF EXISTS d CASCADE; CREATE SCHEMA d"); }
  std::unique_ptr<Destination> open(const JobSpec& job) override {
    const harness::Properties login = server().login();
    Findings findings;
    return postgres::make_destination(parse_endpoint({login.begin(), login.end()}, findings), job);
  }
  std::unique_ptr<harness::SqlClient> outsider() override {
    auto client = server().connect();
    client->run("SET search_path = d");
    return client;
  }
  std::vector<std::string> side_objects() override {
    return first_column(outsider()->run(R"(SELECT relname FROM pg_class
        WHERE relnamespace = 'd'::regnamespace AND relname ~ '^_millrace.*[0-9]')"));
  }

 private:
  static harness::PostgresServer& server() {
    static harness::PostgresServer shared;
    return shared;
  }
};

class IcebergSite final : public Site {
 public:
  IcebergSite() {
    warehouse().empty();
    const harness::Properties given = warehouse().catalog_properties();
    const Properties properties(given.begin(), given.end());
    Findings findings;
    catalog_ = iceberg::make_catalog(
        properties, make_manifest_cache(properties, "cache.", system_clock(), findings));
  }
  std::unique_ptr<Destination> open(const JobSpec& job) override {
    return catalog_->make_destination(job, {staging_ / job.uid});
  }
  std::unique_ptr<harness::SqlClient> outsider() override { return warehouse().connect(); }
  // The sheets in the staging file, other than the tables' own.
  std::vector<std::string> side_objects() override {
    if (!std::filesystem::exists(staging_ / "job")) return {};
    return first_column(harness::open_sqlite(staging_ / "job/staging.sqlite")->run(R"(
        SELECT sheet FROM (
            SELECT sheet FROM pending UNION SELECT sheet FROM files UNION SELECT sheet FROM runs
            UNION SELECT state ->> '$.shadow.id' FROM targets
            UNION SELECT state ->> '$.expected.id' FROM targets
            EXCEPT SELECT state ->> '$.rows.id' FROM targets)
        WHERE sheet IS NOT NULL)"));
  }
  // Iceberg has no infinite dates.
  std::pair<const char*, const char*> extreme_dates() const override {
    return {"4713-01-01 BC", "5874897-12-31"};
  }

 private:
  static harness::IcebergReplica& warehouse() {
    static harness::IcebergReplica shared;
    return shared;
  }

  harness::ScratchFolder staging_;
  std::unique_ptr<Catalog> catalog_;
};

}  // namespace millrace
