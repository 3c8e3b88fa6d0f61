#include "support/scenario_file.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "core/text.h"
#include "support/failure.h"
#include "support/machine.h"

namespace millrace::harness {

std::vector<Step> parse_scenario(const std::string& text) {
  constexpr std::string_view kStepMark = "--!";
  std::vector<Step> steps;
  std::string sql;
  std::istringstream lines(text);
  int number = 0;
  for (std::string raw; std::getline(lines, raw);) {
    ++number;
    const std::string_view line = trim(raw);
    if (line.starts_with(kStepMark)) {
      if (!sql.empty()) fail("line {}: the SQL before this step lacks its final ;", number);
      const std::string_view step = trim(line.substr(kStepMark.size()));
      const std::string_view verb = step.substr(0, step.find(' '));
      steps.push_back({number, std::string(verb), std::string(trim(step.substr(verb.size())))});
    } else if (!line.empty() && !line.starts_with("--")) {
      sql += raw + '\n';
      if (line.ends_with(';')) steps.push_back({number, "write", std::exchange(sql, "")});
    }
  }
  if (!sql.empty()) fail("line {}: the SQL lacks its final ;", number);
  return steps;
}

std::vector<std::string> declared_in(const std::filesystem::path& file, std::string_view verb) {
  std::string words;
  for (const Step& step : parse_scenario(read_file(file))) {
    if (step.verb == verb) words += step.argument + ' ';
  }
  return words_of(words);
}

std::vector<std::filesystem::path> scenario_files(std::string_view folder) {
  std::vector<std::filesystem::path> files;
  const std::filesystem::path root = MILLRACE_SCENARIOS;
  for (const auto& entry : std::filesystem::directory_iterator(root / folder)) {
    if (entry.path().extension() == ".sql") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  bool in_quotes = false;
  for (const char c : text) {
    if (c == '\'') {
      in_quotes = !in_quotes;
    } else if (c == ' ' && !in_quotes) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace millrace::harness
