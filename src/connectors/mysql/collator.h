#pragma once

#include <memory>

#include "connectors/mysql/link.h"
#include "core/collator.h"

namespace millrace::mysql_source {

// Source has the contract.
std::unique_ptr<Collator> open_collator(Link& link, const Column& column);

}  // namespace millrace::mysql_source
