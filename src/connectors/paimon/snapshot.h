#pragma once

#include <map>
#include <memory>

#include "connectors/lake/file_facts.h"
#include "connectors/lake/lake_table.h"
#include "connectors/paimon/deletion_vectors.h"
#include "connectors/paimon/manifests.h"

namespace millrace::paimon {

// Files whose rows are read together: one by itself, or those of a bucket that must be merged.
struct Split {
  std::vector<const DataFile*> files;
  bool merges = false;
};

// A snapshot, to be read with the columns of `schema`.
class Snapshot final : public lake::Snapshot, public std::enable_shared_from_this<Snapshot> {
 public:
  // With no record, it is empty.
  Snapshot(Branch branch, Schema schema, const std::optional<SnapshotRecord>& record,
           const Patience& patience);

  StatisticsPtr statistics() const override { return statistics_; }
  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const override;

  const Branch& branch() const { return branch_; }
  const Schema& schema() const { return schema_; }
  const Schema& schema_of(const DataFile& file) const { return file_schemas_.at(file.schema_id); }
  const DeletionVectors& vectors() const { return vectors_; }

 private:
  void refuse_unreadable() const;
  std::vector<Split> splits_of(const LiveFiles& files) const;
  lake::FileFacts facts_of(const DataFile& file) const;
  bool may_match(const Split& split, const std::vector<Filter>& filters) const;
  void tally(const LiveFiles& files);

  Branch branch_;
  Schema schema_;
  std::vector<ManifestRecord> list_;
  std::map<std::int64_t, Schema> file_schemas_;
  DeletionVectors vectors_;
  StatisticsPtr statistics_;
};

}  // namespace millrace::paimon
