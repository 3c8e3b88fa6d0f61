#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/iceberg/table.h"

namespace millrace::iceberg {

// What Iceberg calls a catalog: it finds tables by name, and swaps their metadata atomically.
// It keeps none itself. Threads may share it.
class Directory {
 public:
  virtual ~Directory() = default;

  virtual std::vector<std::string> namespaces(const Patience& patience) = 0;
  // Nothing if there is no such namespace.
  virtual std::optional<std::vector<std::string>> tables(const std::string& space,
                                                         const Patience& patience) = 0;
  // Null if there is none.
  virtual LoadedTable load(const TableName& name, const Patience& patience) = 0;

  // Makes it empty, unpartitioned and of format 2, with its namespace. Does nothing if it is there.
  // The fields may be given other ids.
  virtual void create(const TableName& name, const Schema& schema, const Properties& properties,
                      const Patience& patience) = 0;
  // `updates` are as the REST protocol spells them. False if the table is no longer `base`, which
  // may be this very call's doing. After an exception too, only `load` can tell the outcome.
  virtual bool commit(const Table& base, const Json& updates, const Patience& patience) = 0;
  // Does what a commit that was cut short left undone.
  virtual void complete(const Table& /*table*/, const Patience& /*patience*/) {}
};

// Neither does I/O.
std::shared_ptr<Directory> open_hadoop_directory(const Properties& properties,
                                                 std::shared_ptr<ManifestCache> manifests);
std::shared_ptr<Directory> open_rest_directory(const Properties& properties,
                                               std::shared_ptr<ManifestCache> manifests);

}  // namespace millrace::iceberg
