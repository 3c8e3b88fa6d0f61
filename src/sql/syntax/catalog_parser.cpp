#include "sql/syntax/catalog_parser.h"

#include "sql/syntax/job_parser.h"

namespace millrace::sql {
namespace {

// name KEYWORDS (kv)
CatalogDefinition parse_named_properties(TokenCursor& in, std::string_view keywords) {
  if (in.peek().is("PROPERTIES") && in.peek(1).is("(")) in.fail("a catalog name");
  CatalogDefinition definition{.name = in.name("a catalog name")};
  in.expect(keywords);
  in.expect("(");
  definition.properties = parse_properties(in);
  return definition;
}

}  // namespace

CreateCatalog parse_create_catalog(TokenCursor& in) {
  const bool if_not_exists = in.accept("IF NOT EXISTS");
  return {parse_named_properties(in, "PROPERTIES"), if_not_exists};
}

AlterCatalog parse_alter_catalog(TokenCursor& in) {
  return {parse_named_properties(in, "SET PROPERTIES")};
}

DropCatalog parse_drop_catalog(TokenCursor& in) {
  const bool if_exists = in.accept("IF EXISTS");
  return {in.name("a catalog name"), if_exists};
}

Refresh parse_refresh(TokenCursor& in) {
  if (in.accept("CATALOG")) return {{.catalog = in.name("a catalog name")}};
  if (in.accept("DATABASE")) return {in.database_name()};
  in.expect("TABLE");
  return {in.table_name()};
}

}  // namespace millrace::sql
