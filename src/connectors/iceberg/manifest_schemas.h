#pragma once

#include "core/json.h"

// The Avro schemas of format 2, for an unpartitioned table, with the fields that we write.
namespace millrace::iceberg {

const Json& manifest_entry_schema();
const Json& manifest_list_schema();

}  // namespace millrace::iceberg
