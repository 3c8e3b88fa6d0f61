#pragma once

#include <string>
#include <vector>

#include "core/schema.h"
#include "metadata/cache.h"

namespace millrace {

// What a source has worked out about one table's columns.
struct SourceColumns {
  std::vector<Column> columns;
  std::vector<std::string> unlogged;  // the names of further ones, which its log lacks
};

// Spares jobs from describing again, at each look at the source, the tables that have not changed.
//
// A key is a fingerprint, just read from the source, of everything that the value is derived from.
// So no entry is ever stale: after a change it is merely not asked for, and expires.
Cache<SourceColumns>& source_columns();

// A job reads what it lacks by itself and then adds it, so that it never waits for another's
// source.
void remember_columns(const std::string& fingerprint, Cache<SourceColumns>::Pointer columns);

}  // namespace millrace
