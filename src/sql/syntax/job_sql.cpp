#include "sql/syntax/job_sql.h"

#include <algorithm>

#include "core/text.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/stream_parser.h"

namespace millrace::sql {
namespace {

std::string property_list(const Properties& properties) {
  const auto pair = [](const auto& property) {
    return string_literal(property.first, '"') + " = " + string_literal(property.second, '"');
  };
  return '(' + join_each(properties, ", ", pair) + ')';
}

std::string kind_keyword(std::string kind) {
  const Token token = Lexer(kind).next();
  if (token.kind != TokenKind::kWord || token.text != kind) return quote(kind, '`');
  std::ranges::transform(kind, kind.begin(), [](char c) {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  });
  return kind;
}

}  // namespace

std::string to_sql(const JobDefinition& definition) {
  std::string text = "CREATE JOB " + quote(definition.name, '`');
  if (!definition.properties.empty()) text += " PROPERTIES " + property_list(definition.properties);
  text += " ON STREAMING";
  if (!definition.comment.empty()) text += " COMMENT " + string_literal(definition.comment);
  if (definition.stream) {
    return text + " DO " + stream_insert_sql(definition, property_list(definition.source));
  }
  text += " FROM " + kind_keyword(definition.source_kind) + ' ' + property_list(definition.source);
  text += " TO DATABASE ";
  if (!definition.target_catalog.empty()) text += quote(definition.target_catalog, '`') + '.';
  text += quote(definition.target_database, '`');
  if (!definition.target.empty()) text += ' ' + property_list(definition.target);
  return text;
}

std::string to_sql(const CatalogDefinition& definition) {
  return "CREATE CATALOG " + quote(definition.name, '`') + " PROPERTIES " +
         property_list(definition.properties);
}

}  // namespace millrace::sql
