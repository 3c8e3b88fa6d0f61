#pragma once

#include <memory>

#include "connectors/remote/session.h"
#include "core/endpoint.h"

namespace millrace::mysql_source {

std::unique_ptr<remote::Session> make_session(const Endpoint& endpoint);

}  // namespace millrace::mysql_source
