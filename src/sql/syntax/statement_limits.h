#pragma once

#include <cstddef>

namespace millrace::sql {

inline constexpr std::size_t kMaxStatementBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxNameBytes = 255;
// Parentheses inside parentheses.
inline constexpr std::size_t kMaxNesting = 64;
// Also bounds how deep SQLite recurses through a chain of WITH tables.
inline constexpr std::size_t kMaxTableReferences = 500;
// In one statement. SQLite attaches no more.
inline constexpr std::size_t kMaxQueryDatabases = 10;
inline constexpr std::size_t kMaxValueBytes = std::size_t{64} << 20;
// All that SQLite allocates for one statement. Large sorts spill to disk well before this.
inline constexpr std::size_t kMaxQueryMemoryBytes = std::size_t{256} << 20;
// Of that, the page cache of a statement with a join.
inline constexpr std::size_t kJoinCacheBytes = kMaxQueryMemoryBytes / 4;

}  // namespace millrace::sql
