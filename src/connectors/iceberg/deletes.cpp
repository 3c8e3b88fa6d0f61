#include "connectors/iceberg/deletes.h"

#include <set>

#include "connectors/lake/parquet_file.h"
#include "connectors/lake/paths.h"

namespace millrace::iceberg {
namespace {

constexpr std::size_t kEqualityBytesMax = std::size_t{128} << 20U;
constexpr std::size_t kBytesPerEqualityKey = 80;
constexpr std::int64_t kRowsOfFileMax = std::int64_t{1} << 32U;

}  // namespace

Fields position_delete_fields() {
  return {{kDeletedPathId, "file_path", Field::Kind::kString, true},
          {kDeletedPositionId, "pos", Field::Kind::kLong, true}};
}

void read_delete_file(const Table& table, const ContentFile& file, const Fields& fields,
                      const Patience& patience, const std::function<void(RowView)>& take) {
  if (!file.unreadable.empty()) lake::throw_unreadable(file.path, file.unreadable);
  lake::duck::Session session("read " + file.path, patience);
  lake::ParquetFile parquet(session, *table.home.storage, table.resolve(file.path), patience);
  if (!parquet.has_ids()) parquet.identify_by_name(fields);
  for (const Field& field : fields) {
    if (!parquet.has(field))
      lake::throw_damaged(parquet.path(), "it lacks the column " + field.name);
  }
  lake::ParquetRows reader(session, parquet.select(fields), fields,
                           {parquet.path(), file.facts.rows});
  for (RowBatch rows; reader.next(rows);) {
    for (std::size_t row = 0; row < rows.size(); ++row) take(rows[row]);
  }
}

PositionDeletes::PositionDeletes(const Table& table, const LiveFiles& files,
                                 const Patience& patience) {
  if (files.deletes.empty()) return;
  std::unordered_map<std::string, const ContentFile*> by_path;
  std::set<std::string_view> partitions;
  for (const ContentFile* data : files.data) {
    by_path[lake::path_identity(data->path)] = data;
    partitions.insert(data->partition);
  }
  for (const ContentFile* file : files.deletes) {
    if (file->content != Content::kPositionDeletes || !partitions.contains(file->partition))
      continue;
    std::string path;
    std::vector<bool>* deleted = nullptr;
    read_delete_file(table, *file, position_delete_fields(), patience, [&](RowView row) {
      if (row[0].as_string() != path) {
        path = row[0].as_string();
        const auto data = by_path.find(lake::path_identity(path));
        deleted = data == by_path.end() || data->second->sequence > file->sequence
                      ? nullptr
                      : &deleted_[data->second];
        if (deleted != nullptr) deleted->resize(std::min(data->second->facts.rows, kRowsOfFileMax));
      }
      const std::int64_t position = row[1].as_integer();
      if (deleted != nullptr && position >= 0 && position < std::ssize(*deleted))
        (*deleted)[position] = true;
    });
  }
}

const std::string& EqualityDeletes::key_of(const Group& group, RowView row, std::size_t first) {
  key_.clear();
  // Both sides are read as the same type, so equal values travel alike.
  for (std::size_t i = 0; i < group.fields.size(); ++i) {
    const ValueView value = row[first + i];
    fmt::format_to(std::back_inserter(key_), "{}{},{}:{}", static_cast<int>(value.kind()),
                   value.as_integer(), value.as_string().size(), value.as_string());
  }
  return key_;
}

EqualityDeletes::Scope EqualityDeletes::load(const std::string& partition) {
  Scope scope;
  for (const ContentFile* file : files_.deletes) {
    if (file->content != Content::kEqualityDeletes || file->partition != partition) continue;
    if (file->equality_ids.empty())
      lake::throw_damaged(file->path, "its manifest does not say what it deletes by");
    Group& group = scope.groups[file->equality_ids];
    group.fields.clear();
    for (const int id : file->equality_ids) {
      const Field* field = table_.find_any_field(id);
      if (field == nullptr)
        lake::throw_unreadable(file->path, "equality deletes by a nested field");
      group.fields.push_back(*field);
    }
    group.highest = std::max(group.highest, file->sequence);
    read_delete_file(table_, *file, group.fields, patience_, [&](RowView row) {
      const auto [entry, is_new] = group.keys.try_emplace(key_of(group, row, 0), file->sequence);
      entry->second = std::max(entry->second, file->sequence);
      scope.bytes += is_new ? key_.size() + kBytesPerEqualityKey : 0;
      if (scope.bytes <= kEqualityBytesMax) return;
      throw Error(
          Reason::kLimit,
          "the equality deletes of {} take more than {} MB in one partition. Compact the table.",
          table_.home.name.qualified(), kEqualityBytesMax >> 20U);
    });
  }
  return scope;
}

bool EqualityDeletes::turn_to(const ContentFile& data, Fields& fields) {
  std::erase_if(scopes_, [&](const auto& scope) {
    return !scope.first.empty() && scope.first != data.partition;
  });
  for (const std::string& partition : {std::string(), data.partition}) {
    if (!scopes_.contains(partition)) scopes_[partition] = load(partition);
  }
  active_.clear();
  sequence_ = data.sequence;
  for (auto& [partition, scope] : scopes_) {
    for (auto& [ids, group] : scope.groups) {
      if (group.highest <= sequence_) continue;
      group.first_column = fields.size();
      fields.insert(fields.end(), group.fields.begin(), group.fields.end());
      active_.push_back(&group);
    }
  }
  return !active_.empty();
}

bool EqualityDeletes::removes(RowView row) {
  return std::ranges::any_of(active_, [&](const Group* group) {
    const auto found = group->keys.find(key_of(*group, row, group->first_column));
    return found != group->keys.end() && found->second > sequence_;
  });
}

}  // namespace millrace::iceberg
