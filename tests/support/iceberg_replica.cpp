#include "support/iceberg_replica.h"

#include "support/failure.h"
#include "support/waiting.h"

namespace millrace::harness {
namespace {

class IcebergClient final : public SqlClient {
 public:
  IcebergClient(const ReservedPort& port, std::filesystem::path mirror)
      : port_(port), mirror_(std::move(mirror)) {}

  Rows run(const std::string& sql) override {
    Rows rows;
    const bool is_done = eventually([&] {
      order("pull\n");
      rows = open_sqlite(mirror_)->run(sql);
      return order("push\n");
    });
    if (!is_done) fail("other writers always commit first");
    return rows;
  }

 private:
  // False if it lost a race.
  bool order(std::string_view command) const {
    const std::string fault = exchange_bytes(port_, command);
    if (!fault.empty() && fault != "overtaken") fail("pyiceberg failed: {}", fault);
    return fault.empty();
  }

  const ReservedPort& port_;
  std::filesystem::path mirror_;
};

}  // namespace

IcebergReplica::IcebergReplica()
    : outsider_({.words = {MILLRACE_LAKE_PYTHON, "-B", "-m", "tests.lake.outsider",
                           folder_ / "warehouse", "d", folder_ / "mirror.sqlite", port_.text()},
                 .environment = {"PYTHONPATH=" MILLRACE_ROOT}},
                folder_ / "log") {
  std::filesystem::create_directory(folder_ / "warehouse");
  const auto is_listening = [&] {
    return std::filesystem::exists(folder_ / "log") &&
           read_file(folder_ / "log").ends_with("listening\n");
  };
  if (!eventually([&] { return is_listening() || !outsider_.running(); }) || !is_listening())
    fail("pyiceberg did not start: {}", read_file(folder_ / "log"));
}

Properties IcebergReplica::catalog_properties() const {
  return {{"type", "iceberg"},
          {"iceberg.catalog.type", "hadoop"},
          {"warehouse", folder_ / "warehouse"}};
}

std::unique_ptr<SqlClient> IcebergReplica::connect() const {
  return std::make_unique<IcebergClient>(port_, folder_ / "mirror.sqlite");
}

std::string IcebergReplica::footprint() const {
  return connect()->ask("SELECT name FROM sqlite_schema ORDER BY 1");
}

void IcebergReplica::empty() { std::filesystem::remove_all(folder_ / "warehouse/d"); }

}  // namespace millrace::harness
