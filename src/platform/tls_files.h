#pragma once

#include "core/endpoint.h"

namespace millrace {

// Throws for that reason unless each certificate and key that the endpoint names can be used. The
// clients' libraries would pass over a missing one, and ask the terminal for a key's passphrase.
void require_tls_files(const Endpoint& endpoint, Reason reason);

}  // namespace millrace
