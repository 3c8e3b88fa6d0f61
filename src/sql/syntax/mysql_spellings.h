#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>

#include "sql/syntax/lexer.h"

// What drivers write for MySQL, in SQLite's words. None of it changes how a query is built.
namespace millrace::sql {

// What to put in a token's place, by its index.
using Respellings = std::map<std::size_t, std::string>;

// Without backslash escapes, if it is a string.
std::string in_sqlite_dialect(const Token& token);

// IF(), CONVERT(), EXTRACT() and the like, which need another name or plainer arguments.
void respell_functions(std::span<const Token> tokens, Respellings& found);

// Makes `\_` and `\%` in a LIKE pattern stand for those characters, as they do in MySQL.
void respell_patterns(std::span<const Token> tokens, Respellings& found);

}  // namespace millrace::sql
