#pragma once

#include "connectors/postgres/link.h"

namespace millrace::postgres {

// Reports the server settings, rights, slot and publication that would keep the job from starting.
void check_server(Link& link, Findings& findings);

void check_log_retention(Link& link, Findings& findings);

}  // namespace millrace::postgres
