#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/followed_table.h"
#include "core/job_definition.h"

// JSON text for those who need no more of it than this. Decoding stored text throws kDamaged.
namespace millrace {

std::string encode(const LogPosition& position);
LogPosition decode_position(std::string_view text);

std::string encode(const FollowedTable& table);
FollowedTable decode_table(std::string_view text);

// An object of strings.
std::string encode(const Properties& members);
// An object of strings and numbers; nothing if the text is anything else.
std::optional<Properties> decode_members(std::string_view text);

}  // namespace millrace
