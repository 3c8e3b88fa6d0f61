#pragma once

#include "connectors/mysql/link.h"

namespace millrace::mysql_source {

// Reports the settings under which the binlog would lack some of the job's changes.
void check_binlog_settings(Link& link, Findings& findings);

// Those, and the rights, server id and offset that would keep the job from starting.
void check_server(Link& link, Findings& findings);

void check_log_retention(Link& link, Findings& findings);

}  // namespace millrace::mysql_source
