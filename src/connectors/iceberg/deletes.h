#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "connectors/iceberg/manifests.h"
#include "connectors/lake/parquet_rows.h"

// Which rows of a data file the delete files take out.
namespace millrace::iceberg {

inline constexpr int kDeletedPathId = 2'147'483'546;
inline constexpr int kDeletedPositionId = 2'147'483'545;

// The two columns of a position delete file.
Fields position_delete_fields();

// Passes on every row of a delete file.
void read_delete_file(const Table& table, const ContentFile& file, const Fields& fields,
                      const Patience& patience, const std::function<void(RowView)>& take);

// A bit for each row of the data files that have lost any.
class PositionDeletes {
 public:
  PositionDeletes(const Table& table, const LiveFiles& files, const Patience& patience);

  // Empty if it has lost none.
  std::vector<bool> take(const ContentFile& data) { return std::move(deleted_[&data]); }

 private:
  std::unordered_map<const ContentFile*, std::vector<bool>> deleted_;
};

// Holds in memory the equality deletes of one partition, and those that apply to all.
class EqualityDeletes {
 public:
  EqualityDeletes(const Table& table, const LiveFiles& files, const Patience& patience)
      : table_(table), files_(files), patience_(patience) {}

  // Appends to `fields` those that `removes` needs of this file's rows. False if none applies.
  bool turn_to(const ContentFile& data, Fields& fields);
  bool removes(RowView row);

 private:
  struct Group {
    Fields fields;
    std::unordered_map<std::string, std::int64_t> keys;  // with the highest sequence number
    std::int64_t highest = 0;
    std::size_t first_column = 0;  // in the present data file's rows
  };
  struct Scope {
    std::map<std::vector<int>, Group> groups;
    std::size_t bytes = 0;
  };

  Scope load(const std::string& partition);
  const std::string& key_of(const Group& group, RowView row, std::size_t first);

  const Table& table_;
  const LiveFiles& files_;
  const Patience& patience_;
  std::map<std::string, Scope> scopes_;
  std::vector<const Group*> active_;
  std::int64_t sequence_ = 0;
  std::string key_;
};

}  // namespace millrace::iceberg
