#include "service/cli/config_file.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace millrace::cli {
namespace {

[[noreturn]] void refuse_line(std::size_t line, std::string_view why) {
  throw Error(Reason::kInvalid, "line {}: {}", line, why);
}

std::string_view before_comment(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool after_space = i == 0 || text[i - 1] == ' ' || text[i - 1] == '\t';
    if (after_space && (text[i] == '#' || text[i] == ';')) return text.substr(0, i);
  }
  return text;
}

// People end a line as they would in SQL or JSON.
std::string_view without_ending(std::string_view text) {
  text = trim(before_comment(text));
  return trim(text.substr(0, text.find_last_not_of(",;") + 1));
}

std::string value_in(std::string_view text, std::size_t line) {
  text = trim(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::string(without_ending(text));
  const std::size_t close = text.find(text.front(), 1);
  if (close == std::string_view::npos) refuse_line(line, "the quote is never closed.");
  if (!without_ending(text.substr(close + 1)).empty())
    refuse_line(line, "text follows the quotes.");
  return std::string(text.substr(1, close - 1));
}

std::string name_in(std::string_view text, std::span<const std::string_view> known,
                    std::size_t line) {
  std::string name = to_lower(trim(text));
  std::ranges::replace(name, '_', '-');
  if (name.starts_with("--")) name.erase(0, 2);
  if (std::ranges::count(known, name) != 0) return name;
  const std::string_view nearest = nearest_word(name, known);
  refuse_line(line, fmt::format("there is no setting '{}'. {}", on_one_line(trim(text)),
                                nearest.empty() ? "millrace serve --help lists them."
                                                : fmt::format("Did you mean '{}'?", nearest)));
}

}  // namespace

std::vector<Setting> parse_config(std::string_view text, std::span<const std::string_view> known) {
  std::vector<Setting> settings;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = first_line(text);
    text.remove_prefix(line.data() + line.size() - text.data());
    text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
    const std::string bare = to_lower(without_ending(line));
    if (bare.empty() || bare == "[serve]" || bare == "[millrace]") continue;
    const std::size_t equals = line.find('=');
    if (bare.find('=') == std::string::npos) refuse_line(number, "write it as name = value.");
    Setting setting{name_in(line.substr(0, equals), known, number),
                    value_in(line.substr(equals + 1), number), number};
    if (setting.value.empty()) refuse_line(number, setting.name + " has no value.");
    if (std::ranges::count(settings, setting.name, &Setting::name) != 0) {
      refuse_line(number, setting.name + " is set twice. Keep one.");
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

}  // namespace millrace::cli
