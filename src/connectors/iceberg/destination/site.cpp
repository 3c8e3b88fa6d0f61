#include "connectors/iceberg/destination/site.h"

#include "connectors/iceberg/snapshot_writer.h"
#include "core/target_name.h"

namespace millrace::iceberg::destination {

std::string Site::Files::new_path(std::string_view ending) const {
  return fmt::format("{}/data/{}{}.parquet", folder, own_uuid(uuid), ending);
}

TableName Site::name_of(const FollowedTable& table) const {
  return parse_target(table.target, job_.definition.target_database);
}

LoadedTable Site::load(const TableName& name) {
  LoadedTable table = directory_->load(name, patience_);
  const std::lock_guard lock(mutex_);
  if (table)
    files_[name] = {table->home.storage, table->home.folder, table->uuid, table->name_mapping};
  return table;
}

Site::Files Site::files_of(const TableName& name) {
  if (const std::lock_guard lock(mutex_); files_.contains(name)) return files_.at(name);
  if (!load(name))
    throw Error(Reason::kDestinationError, "the table {} has gone.", name.qualified());
  return files_of(name);
}

}  // namespace millrace::iceberg::destination
