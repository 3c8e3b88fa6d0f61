#include "sql/compared_values.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "core/text.h"
#include "sql/date_time.h"

namespace millrace::sql {
namespace {

constexpr auto kFormatters =
    std::to_array<std::string_view>({"concat", "date_format", "format", "printf", "strftime"});

// The names that subqueries give to formatted text, as in `strftime(...) AS at`, each with the
// offset of its subquery's end. Such text keeps its zeros, though a time column has the same name.
std::map<std::string, std::size_t> formatted_names(std::span<const Token> tokens) {
  struct Level {
    bool formats = false;
    std::set<std::string> aliases;
  };
  std::map<std::string, std::size_t> known_from;
  std::vector<Level> levels(1);
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const auto is_called = [&](std::string_view name) { return tokens[i - 1].is(name); };
    if (tokens[i].is("(")) levels.push_back({std::ranges::any_of(kFormatters, is_called)});
    if (!tokens[i].is(")") || levels.size() == 1) continue;
    const Level closed = std::move(levels.back());
    levels.pop_back();
    for (const std::string& name : closed.aliases) known_from.emplace(name, tokens[i].offset);
    const Token& alias = tokens[i + (tokens[i + 1].is("AS") ? 2 : 1)];
    if (closed.formats && alias.is_name()) levels.back().aliases.insert(to_lower(alias.value()));
  }
  return known_from;
}

// Follows a query's tokens, to tell what each string or parameter is compared with.
class ComparedColumns {
 public:
  explicit ComparedColumns(QueryTables& tables) : tables_(tables) {}

  // Takes the next token. True if it is a value that is compared with something.
  bool take(const Token& token) {
    if (awaits_value_ && (token.is_string() || token.is("?") || token.is("NULL"))) {
      awaits_value_ = false;
      return operand_ != nullptr;
    }
    if (token.is("=") || token.is("<") || token.is(">") || token.is("!") || token.is("IS")) {
      await_value("");
    } else if (token.is("BETWEEN")) {
      await_value("AND");
    } else if (token.is("IN")) {
      await_value(",");
    } else if (!separator_.empty() && token.is(separator_)) {
      await_value(token.is(",") ? "," : "");
    } else if (!token.is("NOT") && (!token.is("(") || !awaits_value_)) {
      operand_ = &token;
      awaits_value_ = false;
      separator_ = {};
    }
    return false;
  }

  // The kind of that something. Text, which asks for no conversion, unless it is surely another.
  TypeKind kind() {
    if (!operand_->is_name()) return TypeKind::kText;
    if (kinds_.empty()) {
      formatted_ = formatted_names(tables_.tokens());
      for (const ListedColumn& column : tables_.columns()) {
        TypeKind& kind = kinds_.try_emplace(to_lower(column.name), column.type.kind).first->second;
        const bool both_times = has_clock(kind) && has_clock(column.type.kind);
        if (kind != column.type.kind && !both_times) kind = TypeKind::kText;
      }
    }
    const std::string name = to_lower(operand_->value());
    const TypeKind kind = kinds_.try_emplace(name, TypeKind::kText).first->second;
    const auto formatted = formatted_.find(name);
    const bool is_alias = formatted != formatted_.end() && formatted->second < operand_->offset;
    return is_alias ? TypeKind::kText : kind;
  }

 private:
  void await_value(std::string_view separator) {
    awaits_value_ = true;
    separator_ = separator;
  }

  QueryTables& tables_;
  const Token* operand_ = nullptr;  // its last token
  bool awaits_value_ = false;
  std::string_view separator_;  // announces a further value
  std::map<std::string, TypeKind> kinds_;
  std::map<std::string, std::size_t> formatted_;
};

// Nothing unless it is a time whose fraction ends in a zero.
std::optional<std::string_view> without_padding(std::string_view text) {
  if (!text.ends_with('0') || text.find('.') == std::string::npos) return std::nullopt;
  if (!DateTime::parse(text) && !DateTime::parse_time(text.substr(text.starts_with('-') ? 1 : 0)))
    return std::nullopt;
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return text;
}

Value fitted_text(std::string_view text, TypeKind kind) {
  if (kind == TypeKind::kBinary || !is_utf8(text)) return Value::bytes(text);
  return Value::text(has_clock(kind) ? without_padding(text).value_or(text) : text);
}

}  // namespace

void respell_times(QueryTables& tables, Respellings& found) {
  ComparedColumns compared(tables);
  for (std::size_t i = 0; i < tables.tokens().size(); ++i) {
    const Token& token = tables.tokens()[i];
    if (!compared.take(token) || !token.is_string()) continue;
    const std::string text = token.value();
    const auto time = without_padding(text);
    if (time && has_clock(compared.kind())) found[i] = quote(*time, '\'');
  }
}

std::vector<Value> fit_parameters(QueryTables& tables, std::span<const Value> parameters) {
  std::vector<Value> values(parameters.begin(), parameters.end());
  ComparedColumns compared(tables);
  auto value = values.begin();
  for (auto token = tables.tokens().begin(); value != values.end(); ++token) {
    if (token->kind == TokenKind::kEnd) break;
    const bool is_compared = compared.take(*token);
    if (!token->is("?")) continue;
    // One such as ?2 may stand in several places.
    if (std::next(token)->kind == TokenKind::kNumber) return {parameters.begin(), parameters.end()};
    if (value->view().kind() == ValueKind::kText) {
      *value =
          fitted_text(value->view().as_string(), is_compared ? compared.kind() : TypeKind::kText);
    }
    ++value;
  }
  return values;
}

}  // namespace millrace::sql
