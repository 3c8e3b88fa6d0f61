#pragma once

#include <string_view>

#include "core/job_definition.h"

// What jobs and catalogs do alike with their property lists.
namespace millrace {

// UTF-8 with no NUL: what the edit log keeps unchanged, and every server can be sent.
bool is_plain_text(std::string_view text);
// Throws kInvalid unless all keys and values are.
void check_text(const Properties& properties);

// The new keys win, also over another spelling of the same thing. An empty value removes its key,
// unless it is a password.
void merge_properties(Properties& properties, const Properties& changes);

}  // namespace millrace
