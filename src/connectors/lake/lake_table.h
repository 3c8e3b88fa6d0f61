#pragma once

#include <memory>
#include <vector>

#include "connectors/lake/field.h"
#include "core/table_provider.h"
#include "metadata/manifest_cache.h"

namespace millrace::lake {

// A table's files at one moment.
class Snapshot {
 public:
  virtual ~Snapshot() = default;
  virtual StatisticsPtr statistics() const = 0;
  // The cursor may outlive the snapshot.
  virtual std::unique_ptr<RowCursor> scan(const ScanRequest& request) const = 0;
};

// The upper of the two levels at which a catalog caches a table. It loads its snapshot when that is
// first needed, once however many ask, and lets go of it only with itself.
class LakeTable : public TableProvider {
 public:
  LakeTable(Fields fields, std::vector<std::size_t> key);

  const std::vector<Column>& columns() const final { return columns_; }
  std::vector<std::size_t> key() const final { return key_; }
  std::string pushed_down(const Filter& filter) const final;
  StatisticsPtr statistics(const Patience& patience) const final {
    return snapshot(patience)->statistics();
  }
  Preloading preloading() const final { return {.metadata = true, .latest_snapshot = true}; }
  void load_latest_snapshot(const Patience& patience) const final { snapshot(patience); }
  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const final {
    return snapshot(request.patience)->scan(request);
  }

 protected:
  const Fields& fields() const { return fields_; }
  std::shared_ptr<const Snapshot> snapshot(const Patience& patience) const;

 private:
  virtual std::shared_ptr<const Snapshot> load_snapshot(const Patience& patience) const = 0;

  Fields fields_;
  std::vector<Column> columns_;
  std::vector<std::size_t> key_;
  mutable Cache<Snapshot> snapshot_;
};

// The fields of the columns that it names.
Fields fields_for(const ScanRequest& request, const Fields& all);

// Of FOR TIME AS OF, which is in UTC.
UnixMillis moment_named(const TableVersion& version);

[[noreturn]] void throw_no_version(const TableName& table, const TableVersion& version);

// From the cache; or, if the cache itself fails, straight from `parse`.
template <typename Manifest>
std::shared_ptr<const Manifest> through_cache(
    ManifestCache& cache, const std::string& key, const Patience& patience,
    const std::function<std::shared_ptr<const Manifest>()>& parse) {
  bool parsed_here = false;
  try {
    return std::static_pointer_cast<const Manifest>(cache.get(key, patience, [&] {
      parsed_here = true;
      return parse();
    }));
  } catch (const std::exception&) {
    if (parsed_here) throw;
  }
  return parse();
}

}  // namespace millrace::lake
