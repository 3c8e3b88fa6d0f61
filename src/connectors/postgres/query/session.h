#pragma once

#include <memory>

#include "connectors/remote/session.h"
#include "core/endpoint.h"

namespace millrace::postgres {

std::unique_ptr<remote::Session> make_session(const Endpoint& endpoint);

}  // namespace millrace::postgres
