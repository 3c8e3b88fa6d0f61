#include "support/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <cstdint>
#include <memory>
#include <string>

#include "support/failure.h"

namespace millrace::harness {
namespace {

bool matches(const std::string& text, std::string_view pattern, std::uint32_t options) {
  int error = 0;
  std::size_t offset = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                    options | PCRE2_DOTALL, &error, &offset, nullptr),
      pcre2_code_free);
  if (!code) fail("/{}/ is not a regular expression: see offset {}", pattern, offset);
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  return pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, 0,
                     match.get(), nullptr) >= 0;
}

}  // namespace

bool matches_whole(std::string_view text, std::string_view pattern) {
  return matches(std::string(text), pattern, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
}

bool matches_part(std::string_view text, std::string_view pattern) {
  return matches(std::string(text), pattern, 0);
}

}  // namespace millrace::harness
