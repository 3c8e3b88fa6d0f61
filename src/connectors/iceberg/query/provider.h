#pragma once

#include <memory>

#include "connectors/iceberg/directory.h"
#include "core/table_provider.h"

namespace millrace::iceberg {

// Reads the table's metadata, and none of its manifests. Throws kNotFound if there is no table.
std::shared_ptr<const TableProvider> load_provider(const std::shared_ptr<Directory>& directory,
                                                   const TableName& name, const Patience& patience);

}  // namespace millrace::iceberg
