#include "connectors/mysql/binlog/tokens.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::uint64_t kAnsiQuotesMode = 1U << 2U;
constexpr std::uint64_t kNoBackslashEscapesMode = 1U << 20U;

bool is_word_byte(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80;
}

void drop(std::string_view& text, std::size_t count) {
  text.remove_prefix(std::min(count, text.size()));
}

}  // namespace

bool Token::is(std::string_view word) const {
  return (kind == Kind::kWord || kind == Kind::kSymbol) && equals_ignoring_case(text, word);
}

Tokens::Tokens(std::string_view text, std::uint64_t sql_mode)
    : rest_(text),
      ansi_quotes_((sql_mode & kAnsiQuotesMode) != 0),
      backslash_escapes_((sql_mode & kNoBackslashEscapesMode) == 0),
      next_(scan()) {}

void Tokens::skip_space() {
  while (!rest_.empty()) {
    const bool dashes = rest_.starts_with("--") &&
                        (rest_.size() == 2 || static_cast<unsigned char>(rest_[2]) <= ' ');
    if (rest_.starts_with("/*!") || rest_.starts_with("/*M!")) {
      // The server blanks the ! of one that it did not execute, though MySQL leaves /*M! alone.
      drop(rest_, rest_.find('!') + 1);
      drop(rest_, rest_.find_first_not_of("0123456789"));
    } else if (rest_.starts_with("/*")) {
      drop(rest_, rest_.find("*/", 2));
    } else if (rest_.starts_with("*/")) {
      drop(rest_, 2);
    } else if (dashes || rest_.starts_with('#')) {
      drop(rest_, rest_.find('\n'));
    } else if (static_cast<unsigned char>(rest_.front()) <= ' ' || rest_.starts_with(';')) {
      drop(rest_, 1);
    } else {
      return;
    }
  }
}

std::string Tokens::scan_quoted(char mark, bool has_escapes) {
  constexpr std::string_view kLetters = "0bnrtZ";
  std::string text;
  for (drop(rest_, 1); !rest_.empty(); drop(rest_, 1)) {
    char c = rest_.front();
    if (c == mark) {
      drop(rest_, 1);
      if (!rest_.starts_with(mark)) break;
    } else if (c == '\\' && has_escapes && rest_.size() > 1) {
      drop(rest_, 1);
      c = rest_.front();
      if (c == '%' || c == '_') text += '\\';
      if (const std::size_t i = kLetters.find(c); i != std::string_view::npos)
        c = "\0\b\n\r\t\x1a"[i];
    }
    text += c;
  }
  return text;
}

Token Tokens::scan() {
  skip_space();
  if (rest_.empty()) return {};
  const char first = rest_.front();
  if (first == '`' || (first == '"' && ansi_quotes_)) {
    return {Token::Kind::kQuotedName, scan_quoted(first, false)};
  }
  if (first == '\'' || first == '"')
    return {Token::Kind::kString, scan_quoted(first, backslash_escapes_)};
  const std::size_t length = std::ranges::find_if_not(rest_, is_word_byte) - rest_.begin();
  Token token{length > 0 ? Token::Kind::kWord : Token::Kind::kSymbol,
              std::string(rest_.substr(0, std::max<std::size_t>(length, 1)))};
  drop(rest_, token.text.size());
  return token;
}

Token Tokens::take() { return std::exchange(next_, scan()); }

bool Tokens::accept(std::initializer_list<std::string_view> words) {
  if (!next_.is(*words.begin())) return false;
  Tokens ahead = *this;
  if (!std::ranges::all_of(words, [&](std::string_view word) { return ahead.take().is(word); }))
    return false;
  *this = std::move(ahead);
  return true;
}

bool Tokens::accept_any(std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return accept(word); });
}

std::optional<TableName> Tokens::take_table(const std::string& default_database) {
  accept(".");
  if (!next_.is_name()) return std::nullopt;
  std::string first = take().text;
  if (!accept(".")) return TableName{default_database, std::move(first)};
  return TableName{std::move(first), take().text};
}

void Tokens::skip() {
  int depth = 0;
  do {
    const Token token = take();
    depth += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
  } while (depth > 0 && !at_end());
}

bool may_fold_alike(std::string_view a, std::string_view b, bool without_accents) {
  const auto first_bytes = [](std::string_view name) {
    std::string letters = to_lower(name);
    std::erase_if(letters, [](unsigned char c) { return (c & 0xc0U) == 0x80U; });
    return letters;
  };
  const auto may_match = [&](unsigned char other, unsigned char letter) {
    return other >= 0x80 && (without_accents || letter >= 0x80 || letter == 'i' || letter == 'k');
  };
  return std::ranges::equal(first_bytes(a), first_bytes(b), [&](char x, char y) {
    return x == y || may_match(x, y) || may_match(y, x);
  });
}

}  // namespace millrace::mysql_source
