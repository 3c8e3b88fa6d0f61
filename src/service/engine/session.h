#pragma once

#include <memory>

#include "service/engine/data_folder.h"
#include "sql/session.h"

namespace millrace {

// A session that runs one client's statements against `folder`, which must outlive it.
std::unique_ptr<sql::Session> open_session(DataFolder& folder, sql::Client client);

// One for the program's own use, with root's rights.
std::unique_ptr<sql::Session> open_own_session(DataFolder& folder);

}  // namespace millrace
