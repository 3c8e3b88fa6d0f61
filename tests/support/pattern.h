#pragma once

#include <string_view>

// Perl-style regular expressions, in which `.` also matches a line break.
namespace millrace::harness {

bool matches_whole(std::string_view text, std::string_view pattern);
bool matches_part(std::string_view text, std::string_view pattern);

}  // namespace millrace::harness
