#pragma once

#include "core/connector.h"

namespace millrace::mysql_source {

const SourceConnector& source_connector();

}  // namespace millrace::mysql_source
