#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/database_directory.h"
#include "core/table_provider.h"
#include "sql/statement.h"
#include "sql/variables.h"

namespace millrace::sql {

inline constexpr std::string_view kEmbeddedCatalog = "internal";

// A table that is computed. With no database it is a table function, written `name()`.
struct ProvidedTable {
  std::string database;
  std::string name;
  std::shared_ptr<const TableProvider> provider;
};

struct Database {
  std::string name;            // in its own letter case
  std::filesystem::path file;  // empty if it holds only provided tables
};

// What names can refer to. Letter case is ignored throughout.
struct Namespace {
  const DatabaseDirectory* directory = nullptr;
  std::vector<ProvidedTable> provided;

  // In alphabetical order.
  std::vector<Database> databases() const;
  const ProvidedTable* find_provided(std::string_view database, std::string_view name) const;
};

// All that a statement can see.
struct Environment {
  Namespace names;
  Variables variables;
  std::string user;
  std::uint32_t connection_id = 0;
  std::string current_database;

  // The database that `name` gives, or else the current one. Throws kNotFound if there is none.
  Database resolve(const ObjectName& name) const;
};

// Throws kNotFound unless `catalog` is empty or names the embedded store.
void require_embedded_catalog(std::string_view catalog);

}  // namespace millrace::sql
