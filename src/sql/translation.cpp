#include "sql/translation.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "metadata/cached_catalog.h"
#include "sql/compared_values.h"
#include "sql/syntax/mysql_spellings.h"
#include "sql/syntax/statement_limits.h"
#include "sql/syntax/token_cursor.h"
#include "sql/table_listing.h"

namespace millrace::sql {
namespace {

class Translator {
 public:
  Translator(std::string_view query, const Environment& environment, QueryTables& tables)
      : query_(query),
        environment_(&environment),
        tables_(&tables),
        tokens_(tables.tokens()),
        result_{EditedText(query)} {}

  Translation run() && {
    const std::vector<TableReference>& references = tables_->references();
    for (const TableReference& reference : references) load_if_outside(reference);
    find_respellings();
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
  // A place where the query names a table of a catalog.
  struct Outside {
    ObjectName name;  // in full
    std::string module;
    bool needs_alias = false;
  };

  void load_if_outside(const TableReference& reference) {
    const std::shared_ptr<CachedCatalog> catalog = tables_->catalog_of(reference);
    if (!catalog) return;
    const auto& [exact, provider] = tables_->outside(reference);
    outside_[reference.first] = {
        {catalog->name(), environment_->database_of(reference.name), reference.name.table},
        need({exact.schema, exact.table, provider}, catalog->name() + '.' + exact.qualified()),
        reference.needs_alias};
  }

  void find_respellings() {
    respell_functions(tokens_, respellings_);
    respell_times(*tables_, respellings_);
    for (const TableReference& dual : find_duals(tokens_))
      respellings_[dual.first - 1] = respellings_[dual.first] = " ";
    // Only drivers' own queries count on it. In others, a backslash stays what it is to SQLite.
    const auto describes = [](const TableReference& table) {
      return equals_ignoring_case(table.name.database, "information_schema");
    };
    if (std::ranges::any_of(tables_->references(), describes))
      respell_patterns(tokens_, respellings_);
  }

  // Replaces the tokens from the current one to `last`, and moves there.
  void replace_through(std::size_t last, std::string_view replacement) {
    const std::size_t begin = tokens_[at_].offset;
    const std::size_t end = tokens_[last].end();
    // A name that only a quote mark kept apart, as in FROM`t`, would run into the replacement.
    if (at_ > 0 && tokens_[at_ - 1].is_name() && tokens_[at_ - 1].end() == begin)
      result_.sql.replace(begin, begin, " ");
    result_.sql.replace(begin, end, replacement);
    if (tokens_[last + 1].is_name() && tokens_[last + 1].offset == end)
      result_.sql.replace(end, end, " ");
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
    if (translate_qualifier()) return;
    if (const auto respelt = respellings_.find(at_); respelt != respellings_.end()) {
      replace_through(at_, respelt->second);
    } else if (token.kind == TokenKind::kVariable) {
      environment_->variables.get(token.value());  // refuses an unknown name
      replace_through(at_, fmt::format("\"{}\"('{}')", kVariableFunction, token.value()));
    } else if (token.is("_binary") && next.kind == TokenKind::kString) {
      replace_through(at_ + 1, fmt::format("x'{}'", to_hex(next.value())));
    } else if (token.is("_binary") && next.kind == TokenKind::kBlob) {
      replace_through(at_ + 1, next.text);
    } else if (token.is_string()) {
      translate_string(token);
    } else if (token.is("STRAIGHT_JOIN")) {
      replace_through(at_, joins_straight(tokens_, at_) ? "CROSS JOIN" : " ");
    } else if (token.kind == TokenKind::kSymbol && token.text.find_first_of(kForeignMarks) == 0) {
      throw_syntax_error(query_, token, {"an expression, with ? for a parameter"});
    }
  }

  // SQLite knows a catalog's table only by its bare name, so `c.db.t.column` must become that.
  bool translate_qualifier() {
    if (!tokens_[at_].is_name() || (at_ > 0 && tokens_[at_ - 1].is("."))) return false;
    std::size_t last = at_;
    while (tokens_[last + 1].is(".") && tokens_[last + 2].is_name()) last += 2;
    const bool has_catalog = last - at_ == 6;
    if (last - at_ != 4 && !has_catalog) return false;
    const ObjectName name{has_catalog ? tokens_[at_].value() : "", tokens_[last - 4].value(),
                          tokens_[last - 2].value()};
    if (const auto catalog = environment_->catalog_of(name)) {
      check_qualifier({catalog->name(), name.database, name.table});
      replace_through(last - 4, "main");
      return true;
    }
    if (environment_->names.find_provided(name.database, name.table) != nullptr) {
      replace_through(last - 4, "main");
      return true;
    }
    if (has_catalog) replace_through(at_ + 1, "");
    return has_catalog;
  }

  void check_qualifier(const ObjectName& name) const {
    std::set<std::string> namesakes;
    for (const auto& [place, table] : outside_) {
      if (!table.needs_alias || !equals_ignoring_case(table.name.table, name.table)) continue;
      const bool is_meant = table.name.catalog == name.catalog &&
                            equals_ignoring_case(table.name.database, name.database);
      namesakes.insert(is_meant ? table.module : "");
    }
    if (namesakes.size() == 1 && !namesakes.contains("")) return;
    throw Error(Reason::kInvalid,
                "{}.{}.{} does not single out a table of the query. Give the table an alias, and "
                "qualify its columns with that.",
                name.catalog, name.database, name.table);
  }

  void translate_string(const Token& token) {
    if (const std::string text = in_sqlite_dialect(token); text != token.text)
      replace_through(at_, text);
  }

  void translate_table(const TableReference& reference) {
    const ObjectName& name = reference.name;
    if (reference.is_function()) {
      translate_call(name.table);
      return;
    }
    if (const auto found = outside_.find(reference.first); found != outside_.end()) {
      replace_through(reference.last,
                      "main." + quote(found->second.module) +
                          (reference.needs_alias ? " AS " + quote(name.table) : ""));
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
    const std::string module = need(in_current_catalog(*table, name), table->name);
    const bool is_renamed = reference.needs_alias && module != table->name;
    replace_through(reference.last,
                    "main." + quote(module) + (is_renamed ? " AS " + quote(table->name) : ""));
  }

  // After SWITCH, information_schema describes that catalog.
  ProvidedTable in_current_catalog(ProvidedTable table, const ObjectName& name) const {
    if (!table.describing) return table;
    if (auto catalog = environment_->catalog_of({.catalog = name.catalog}))
      table.provider = table.describing(std::move(catalog));
    return table;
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
    replace_through(at_ + close, "main." + quote(need(*table, table->name)) + ' ');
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

  // Returns the name under which SQLite will find it: `module`, unless another table has that in
  // any letter case.
  std::string need(const ProvidedTable& table, std::string module) {
    for (const NeededTable& needed : result_.provided) {
      if (needed.table.provider == table.provider) return needed.module;
      if (equals_ignoring_case(needed.module, module)) module += ' ';
    }
    result_.provided.push_back({module, table});
    return module;
  }

  // SQLite would take these for named parameters, which are silently NULL, or for the text's end.
  static constexpr std::string_view kForeignMarks{"@$:\0", 4};

  std::string_view query_;
  const Environment* environment_;
  QueryTables* tables_;
  std::span<const Token> tokens_;
  std::size_t at_ = 0;
  std::map<std::size_t, Outside> outside_;  // by first token
  Respellings respellings_;
  Translation result_;
};

}  // namespace

Translation translate(std::string_view query, const Environment& environment, QueryTables& tables) {
  return Translator(query, environment, tables).run();
}

std::string schema_name(const Database& database) {
  const std::string name = to_lower(database.name);
  return name == "main" || name == "temp" ? database.name + ' ' : database.name;
}

}  // namespace millrace::sql
