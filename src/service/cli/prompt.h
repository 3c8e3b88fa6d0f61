#pragma once

#include "service/cli/service_client.h"

namespace millrace::cli {

// Reads statements from the terminal and runs them, until `exit` or the end of input.
// Ctrl-C cancels the running statement, or else drops the one being typed.
void run_prompt(ServiceClient client, const ServiceAddress& address, OutputFormat format);

}  // namespace millrace::cli
