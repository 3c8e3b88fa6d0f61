#include "sql/syntax/table_references.h"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "sql/syntax/statement_limits.h"

namespace millrace::sql {
namespace {

constexpr auto kClauseWords =
    std::to_array<std::string_view>({"SELECT", "VALUES", "WHERE", "GROUP", "HAVING", "WINDOW",
                                     "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT"});

bool starts_clause(const Token& token) {
  return std::ranges::any_of(kClauseWords, [&](std::string_view word) { return token.is(word); });
}

constexpr auto kWordsAfterTable =
    std::to_array<std::string_view>({"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL",
                                     "OUTER", "ON", "USING", "NOT", "INDEXED", "STRAIGHT_JOIN"});

bool starts_alias(const Token& token) {
  return token.is_name() && !starts_clause(token) &&
         std::ranges::none_of(kWordsAfterTable,
                              [&](std::string_view word) { return token.is(word); });
}

class ReferenceFinder {
 public:
  explicit ReferenceFinder(std::span<const Token> tokens) : tokens_(tokens) {}

  // Gives either the places where DUAL stands for no table, or all the others.
  std::vector<TableReference> find(bool duals) {
    for (; tokens_[at_].kind != TokenKind::kEnd; ++at_) visit(tokens_[at_]);
    std::vector<TableReference> references;
    for (auto& [reference, scope] : found_) {
      if (names_with_table(reference, scope) || is_lone_dual(reference.first) != duals) continue;
      references.push_back(std::move(reference));
    }
    return references;
  }

 private:
  // What a comma announces in the current clause, or what the next name is.
  enum class Item : std::uint8_t { kOther, kTable, kWithName, kTableAfterIn };

  // The inside of one pair of parentheses.
  struct Scope {
    std::size_t parent = 0;
    Item clause = Item::kOther;
    std::set<std::string> with_names;
  };

  void visit(const Token& token) {
    const Item awaited = std::exchange(next_, Item::kOther);
    if (token.is("(")) {
      next_ = awaited == Item::kTable ? Item::kTable : Item::kOther;
      scopes_.push_back({scope_, next_});
      scope_ = scopes_.size() - 1;
    } else if (token.is(")")) {
      scope_ = scopes_[scope_].parent;
    } else if (token.is(",")) {
      next_ = scopes_[scope_].clause;
    } else if (token.is_name() && !visit_keyword(token)) {
      if (awaited == Item::kWithName) scopes_[scope_].with_names.insert(to_lower(token.value()));
      if (awaited == Item::kTable || awaited == Item::kTableAfterIn) take_reference(awaited);
    }
  }

  bool visit_keyword(const Token& token) {
    const bool after_distinct = at_ > 0 && tokens_[at_ - 1].is("DISTINCT");
    const bool in_extract = at_ > 2 && tokens_[at_ - 3].is("EXTRACT") && tokens_[at_ - 2].is("(");
    if (token.is("WITH") || token.is("RECURSIVE")) {
      next_ = scopes_[scope_].clause = Item::kWithName;
    } else if (token.is("JOIN") || joins_straight(tokens_, at_) ||
               (token.is("FROM") && !after_distinct && !in_extract)) {
      next_ = scopes_[scope_].clause = Item::kTable;
    } else if (token.is("IN")) {
      next_ = Item::kTableAfterIn;
    } else if (starts_clause(token)) {
      scopes_[scope_].clause = Item::kOther;
    } else {
      return false;
    }
    return true;
  }

  void take_reference(Item item) {
    if (found_.size() == kMaxTableReferences) {
      throw Error(Reason::kLimit, "the statement names tables more than {} times. Split it.",
                  kMaxTableReferences);
    }
    const std::size_t first = at_;
    ObjectName name{.table = tokens_[at_].value()};
    while (name.catalog.empty() && tokens_[at_ + 1].is(".") && tokens_[at_ + 2].is_name()) {
      at_ += 2;
      name = {name.database, name.table, tokens_[at_].value()};
    }
    std::optional<TableVersion> version = take_version();
    const Token& next = tokens_[at_ + 1];
    const bool needs_alias = item == Item::kTable && !starts_alias(next);
    found_.emplace_back(
        TableReference{name, first, at_, next.is("("), needs_alias, std::move(version)}, scope_);
  }

  // Moves past the words if they come next. An empty one stands for any name or number.
  bool accept(std::initializer_list<std::string_view> words) {
    std::size_t last = at_;
    for (const std::string_view word : words) {
      const Token& token = tokens_[++last];
      if (word.empty() ? !token.is_name() && token.kind != TokenKind::kNumber : !token.is(word))
        return false;
    }
    at_ = last;
    return true;
  }

  std::optional<TableVersion> take_version() {
    using Kind = TableVersion::Kind;
    if (accept({"FOR", "VERSION", "AS", "OF", ""})) {
      const bool is_id = tokens_[at_].kind == TokenKind::kNumber;
      return TableVersion{is_id ? Kind::kSnapshot : Kind::kTag, tokens_[at_].value()};
    }
    if (accept({"FOR", "TIME", "AS", "OF", ""}))
      return TableVersion{Kind::kTime, tokens_[at_].value()};
    if (accept({"@", "tag", "(", "", ")"}))
      return TableVersion{Kind::kTag, tokens_[at_ - 1].value()};
    if (accept({"@", "branch", "(", "", ")"}))
      return TableVersion{Kind::kBranch, tokens_[at_ - 1].value()};
    return std::nullopt;
  }

  bool is_lone_dual(std::size_t at) const {
    const Token& next = tokens_[at + 1];
    return tokens_[at].is("DUAL") && tokens_[at - 1].is("FROM") &&
           (next.kind == TokenKind::kEnd || next.is(")") || next.is(";") || starts_clause(next));
  }

  bool names_with_table(const TableReference& reference, std::size_t scope) const {
    if (reference.first != reference.last || reference.called) return false;
    const std::string name = to_lower(reference.name.table);
    while (scope != 0 && !scopes_[scope].with_names.contains(name)) scope = scopes_[scope].parent;
    return scopes_[scope].with_names.contains(name);
  }

  std::span<const Token> tokens_;
  std::size_t at_ = 0;
  std::vector<Scope> scopes_{1};
  std::size_t scope_ = 0;
  Item next_ = Item::kOther;
  std::vector<std::pair<TableReference, std::size_t>> found_;  // each with its scope
};

}  // namespace

bool joins_straight(std::span<const Token> tokens, std::size_t at) {
  if (at == 0 || !tokens[at].is("STRAIGHT_JOIN")) return false;
  const Token& before = tokens[at - 1];
  return !before.is("SELECT") && !before.is("DISTINCT") && !before.is("ALL");
}

std::vector<TableReference> find_table_references(std::span<const Token> tokens) {
  return ReferenceFinder(tokens).find(/*duals=*/false);
}

std::vector<TableReference> find_duals(std::span<const Token> tokens) {
  return ReferenceFinder(tokens).find(/*duals=*/true);
}

}  // namespace millrace::sql
