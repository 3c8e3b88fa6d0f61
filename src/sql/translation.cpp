#include "sql/translation.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "sql/statement_limits.h"
#include "sql/table_listing.h"
#include "sql/table_references.h"
#include "sql/token_cursor.h"

namespace millrace::sql {
namespace {

class Translator {
 public:
  Translator(std::string_view query, const Environment& environment)
      : query_(query),
        environment_(&environment),
        tokens_(tokenize(query)),
        result_{EditedText(query)} {}

  Translation run() && {
    const std::vector<TableReference> references = find_table_references(tokens_);
    auto reference = references.begin();
    for (; tokens_[at_].kind != TokenKind::kEnd; ++at_) {
      simplify_blanks();
      if (reference != references.end() && reference->first < at_) ++reference;
      if (reference != references.end() && reference->first == at_) {
        translate_table(*reference++);
      } else {
        translate_token(tokens_[at_]);
      }
    }
    result_.sql.finish();
    return std::move(result_);
  }

 private:
  // Replaces the tokens from the current one to `last`, and moves there.
  void replace_through(std::size_t last, std::string_view replacement) {
    result_.sql.replace(tokens_[at_].offset, tokens_[last].end(), replacement);
    at_ = last;
  }

  // SQLite knows no # comment, no comment that ends at a lone CR, and no no-break space.
  void simplify_blanks() {
    const std::size_t begin = at_ == 0 ? 0 : tokens_[at_ - 1].end();
    const std::size_t end = tokens_[at_].offset;
    if (query_.substr(begin, end - begin).find_first_of("#\r\xA0") != std::string_view::npos) {
      result_.sql.replace(begin, end, " ");
    }
  }

  void translate_token(const Token& token) {
    const Token& next = tokens_[at_ + 1];
    if (token.kind == TokenKind::kVariable) {
      environment_->variables.get(token.value());  // refuses an unknown name
      replace_through(at_, fmt::format("\"{}\"('{}')", kVariableFunction, token.value()));
    } else if (token.is("_binary") && next.kind == TokenKind::kString) {
      replace_through(at_ + 1, fmt::format("x'{}'", to_hex(next.value())));
    } else if (token.is("_binary") && next.kind == TokenKind::kBlob) {
      replace_through(at_ + 1, next.text);
    } else if (token.is_string()) {
      translate_string(token);
    } else if (token.is("FROM") && next.is("DUAL")) {
      replace_through(at_ + 1, " ");
    } else if (token.kind == TokenKind::kSymbol && token.text.find_first_of(kForeignMarks) == 0) {
      throw_syntax_error(query_, token, {"an expression, with ? for a parameter"});
    }
  }

  void translate_string(const Token& token) {
    const std::string value = token.value();
    if (!is_utf8(value)) {
      // Some drivers send a binary parameter as a plain string.
      replace_through(at_, fmt::format("x'{}'", to_hex(value)));
    } else if (value.find('\0') != std::string::npos) {
      replace_through(at_, fmt::format("CAST(x'{}' AS TEXT)", to_hex(value)));
    } else if (token.text.find('\\') != std::string_view::npos) {
      replace_through(at_, quote(value, token.text.front()));
    }
  }

  void translate_table(const TableReference& reference) {
    const ObjectName& name = reference.name;
    if (reference.called && name.database.empty()) {
      translate_call(name.table);
      return;
    }
    const Database database = environment_->resolve(name);
    if (!database.file.empty()) {
      need(database);
      replace_through(reference.last, quote(schema_name(database)) + '.' + quote(name.table));
      return;
    }
    const ProvidedTable* table = environment_->names.find_provided(database.name, name.table);
    if (table == nullptr) throw_no_such_table(database.name + '.' + name.table);
    replace_through(reference.last, need(*table));
  }

  // SQLite's own table functions, such as json_each, are left as they are.
  void translate_call(std::string_view name) {
    const ProvidedTable* table = environment_->names.find_provided("", name);
    if (table == nullptr) return;
    const auto holds = [&](std::size_t ahead, std::string_view text) {
      const Token& token = tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
      return equals_ignoring_case(token.value(), text);
    };
    const std::size_t close = holds(2, "type") && holds(3, "=") && holds(4, "insert") ? 5 : 2;
    if (!holds(close, ")")) {
      throw Error(Reason::kInvalid, R"({}() takes "type"="insert" or no argument.)", table->name);
    }
    replace_through(at_ + close, need(*table) + ' ');
  }

  void need(const Database& database) {
    std::vector<Database>& needed = result_.databases;
    if (std::ranges::find(needed, database.file, &Database::file) != needed.end()) return;
    if (needed.size() == kMaxQueryDatabases) {
      throw Error(Reason::kLimit, "one statement can read at most {} databases. Split it.",
                  kMaxQueryDatabases);
    }
    needed.push_back(database);
  }

  // Returns the name under which SQLite will find it.
  std::string need(const ProvidedTable& table) {
    if (std::ranges::find(result_.provided, &table) == result_.provided.end()) {
      result_.provided.push_back(&table);
    }
    return "main." + quote(table.name);
  }

  // SQLite would take these for named parameters, which are silently NULL, or for the text's end.
  static constexpr std::string_view kForeignMarks{"@$:\0", 4};

  std::string_view query_;
  const Environment* environment_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  Translation result_;
};

}  // namespace

Translation translate(std::string_view query, const Environment& environment) {
  return Translator(query, environment).run();
}

std::string schema_name(const Database& database) {
  const std::string name = to_lower(database.name);
  return name == "main" || name == "temp" ? database.name + ' ' : database.name;
}

}  // namespace millrace::sql
