#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/values/values.h"

namespace millrace::mysql_source {

// The labels of an ENUM or a SET, corrected by the rows of labels_query. Nothing if one is unknown.
std::optional<std::vector<std::string>> exact_labels(const ColumnFacts& facts,
                                                     const QueryRows& corrections);

}  // namespace millrace::mysql_source
