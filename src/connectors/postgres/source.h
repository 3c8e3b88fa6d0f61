#pragma once

#include "core/connector.h"

namespace millrace::postgres {

const SourceConnector& source_connector();

}  // namespace millrace::postgres
