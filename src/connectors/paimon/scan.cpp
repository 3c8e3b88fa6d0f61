#include "connectors/paimon/scan.h"

#include <deque>

#include "connectors/lake/parquet_file.h"
#include "connectors/lake/parquet_rows.h"
#include "connectors/lake/paths.h"
#include "connectors/paimon/binary_row.h"
#include "core/text.h"

namespace millrace::paimon {
namespace {

const Field kSequenceField{INT32_MAX - 1, "_SEQUENCE_NUMBER", Field::Kind::kLong};
const Field kKindField{INT32_MAX - 2, "_VALUE_KIND", Field::Kind::kInt};

// The kinds are: inserted, before an update, after an update, deleted.
bool is_retraction(ValueView kind) { return kind.as_integer() % 2 != 0; }

// Other changes of type would need Paimon's own rules for a cast.
bool reads_alike(const Field& written, const Field& now) {
  using enum Field::Kind;
  const bool is_whole = written.kind == kInt || written.kind == kLong;
  if (written.kind == now.kind && now.kind == kDecimal)
    return written.scale <= now.scale &&
           written.precision - written.scale <= now.precision - now.scale;
  return written.kind == now.kind || lake::can_promote(written, now) ||
         (is_whole && (now.kind == kString || now.kind == kDouble));
}

class SplitScan final : public RowCursor {
 public:
  SplitScan(std::shared_ptr<const Snapshot> snapshot, LiveFiles files, std::vector<Split> splits,
            const ScanRequest& request)
      : snapshot_(std::move(snapshot)),
        files_(std::move(files)),
        splits_(std::move(splits)),
        wanted_(lake::fields_for(request, schema().fields)),
        patience_(request.patience),
        session_("", patience_) {}

  bool next(RowBatch& rows) override {
    rows.reset(std::max<std::size_t>(wanted_.size(), 1));
    while (rows.empty()) {
      if (read_some(rows)) continue;
      reader_.reset();
      open_.clear();
      if (next_split_ == splits_.size()) return false;
      open_split(splits_[next_split_++]);
    }
    return true;
  }

 private:
  const Schema& schema() const { return snapshot_->schema(); }
  bool has_key() const { return !schema().primary_key.empty(); }

  // With a key, each row ends in its kind.
  bool read_some(RowBatch& rows) {
    if (!reader_ || !reader_->next(has_key() ? with_kinds_ : rows)) return false;
    for (std::size_t row = 0; has_key() && row < with_kinds_.size(); ++row) {
      if (is_retraction(with_kinds_.at(row, wanted_.size()))) continue;
      for (std::size_t i = 0; i < wanted_.size(); ++i) rows.append(with_kinds_.at(row, i));
      if (wanted_.empty()) rows.append({});
    }
    return true;
  }

  std::string folder_of(const DataFile& file) const {
    const std::string& table = snapshot_->branch().table_folder;
    return fmt::format("{}/{}bucket-{}", table,
                       partition_folder(BinaryRow(file.partition, file.name), schema(), table),
                       file.bucket);
  }

  const lake::ParquetFile& open_file(const DataFile& file) {
    const std::string path = lake::normalized(
        file.external_path.empty() ? folder_of(file) + '/' + file.name : file.external_path);
    if (!path.ends_with(".parquet"))
      lake::throw_unreadable(
          path, path.ends_with(".orc") ? "the ORC format" : "a format other than Parquet");
    Fields written = snapshot_->schema_of(file).fields;
    if (has_key()) written.insert(written.end(), {kSequenceField, kKindField});
    lake::ParquetFile& parquet =
        open_.emplace_back(session_, *snapshot_->branch().storage, path, patience_);
    parquet.identify_by_name(written);
    for (const Field& field : written) {
      if (!parquet.has(field)) lake::throw_damaged(path, "it lacks the column " + field.name);
      const Field* now = lake::find_field(wanted_, field.id);
      if (now != nullptr && !reads_alike(field, *now))
        lake::throw_unreadable(path, "an earlier type of the column " + now->name);
    }
    return parquet;
  }

  void open_split(const Split& split) {
    Fields fields = wanted_;
    if (has_key()) fields.push_back(kKindField);
    const DataFile& first = *split.files.front();
    if (split.merges) {
      const std::string sql = merging_sql(split, fields);
      reader_.emplace(session_, sql, fields,
                      lake::ParquetRows::Options{"the files in " + folder_of(first)});
      return;
    }
    const lake::ParquetFile& parquet = open_file(first);
    const bool is_beside = schema().option("index-file-in-data-file-dir") == "true";
    const std::string index_folder =
        is_beside ? folder_of(first) : snapshot_->branch().table_folder + "/index";
    reader_.emplace(session_, parquet.select(fields), fields,
                    lake::ParquetRows::Options{
                        parquet.path(), first.rows,
                        snapshot_->vectors().read(first.name, *snapshot_->branch().storage,
                                                  index_folder, patience_)});
  }

  // Of each key's rows the latest counts. DuckDB sorts them, and spills to disk if it must.
  std::string merging_sql(const Split& split, Fields fields) {
    const std::string table = "the table " + snapshot_->branch().name.qualified();
    if (const std::string engine = schema().option("merge-engine");
        !engine.empty() && engine != "deduplicate") {
      lake::throw_unreadable(
          table, fmt::format("the merge engine {} on files that are not fully compacted", engine));
    }
    const auto add = [&](const Field& field) {
      fields.push_back(field);
      return fmt::format("f{}", fields.size() - 1);
    };
    const std::string key = join_each(schema().primary_key, ", ", [&](std::size_t column) {
      return add(schema().fields[column]);
    });
    std::string order;
    if (const auto given = schema().options.find("sequence.field");
        given != schema().options.end()) {
      for (const std::string_view name : split_unquoted(given->second, ',')) {
        const Field* field = lake::find_field(schema().fields, name);
        if (field == nullptr || field->is_nested())
          lake::throw_unreadable(table, "such a sequence.field");
        order += add(*field) + (schema().option("sequence.field.sort-order") == "descending"
                                    ? " ASC NULLS LAST, "
                                    : " DESC NULLS LAST, ");
      }
    }
    order += add(kSequenceField) + " DESC";
    const std::string all = join_each(split.files, " UNION ALL ", [&](const DataFile* file) {
      if (snapshot_->vectors().has(file->name))
        lake::throw_unreadable(table, "deletion vectors on files that must be merged");
      return open_file(*file).select(fields);
    });
    return fmt::format(
        "SELECT * FROM ({}) WHERE {} QUALIFY row_number() OVER (PARTITION BY {} ORDER BY {}) = 1",
        all, ignores_deletes() ? fmt::format("f{} % 2 = 0", wanted_.size()) : "true", key, order);
  }

  bool ignores_deletes() const {
    return schema().option("ignore-delete") == "true" ||
           schema().option("deduplicate.ignore-delete") == "true";
  }

  std::shared_ptr<const Snapshot> snapshot_;
  LiveFiles files_;
  std::vector<Split> splits_;
  Fields wanted_;
  Patience patience_;
  std::deque<lake::ParquetFile> open_;
  lake::duck::Session session_;
  std::size_t next_split_ = 0;
  std::optional<lake::ParquetRows> reader_;
  RowBatch with_kinds_;
};

}  // namespace

std::unique_ptr<RowCursor> scan_splits(std::shared_ptr<const Snapshot> snapshot, LiveFiles files,
                                       std::vector<Split> splits, const ScanRequest& request) {
  return std::make_unique<SplitScan>(std::move(snapshot), std::move(files), std::move(splits),
                                     request);
}

}  // namespace millrace::paimon
