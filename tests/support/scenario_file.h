#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::harness {

// A `--! verb argument` line, or with the verb `write`, SQL for the source.
struct Step {
  int line = 0;
  std::string verb;
  std::string argument;
};

std::vector<Step> parse_scenario(const std::string& text);

// The words of all the file's steps with this verb.
std::vector<std::string> declared_in(const std::filesystem::path& file, std::string_view verb);

// The .sql files in tests/scenarios/<folder>, by name.
std::vector<std::filesystem::path> scenario_files(std::string_view folder);

// Splits at spaces outside single quotes, and drops the quotes.
std::vector<std::string> words_of(std::string_view text);

}  // namespace millrace::harness
