#pragma once

#include <string>
#include <string_view>
#include <vector>

// A way into each parser of outside bytes.
namespace millrace::fuzz {

struct Target {
  std::string_view name;
  // May throw an Error that blames the input. Anything else is a fault.
  void (*parse)(std::string_view input);
  // Inputs that it accepts, to start from.
  std::vector<std::string> seeds;

  // False if the input was refused.
  bool accepts(std::string_view input) const;
};

Target sql_target();
Target mysql_protocol_target();
Target pgoutput_target();
Target copy_target();
Target binlog_target();
Target binlog_values_target();
Target edit_log_target();
Target avro_target();
Target scalars_target();
Target settings_target();
std::vector<Target> all_targets();

// An input of several messages has marks between them, which survive a change of length.
// Each piece has memory of its own, so that a read past its end is caught.
std::vector<std::string> pieces_of(std::string_view input, std::size_t at_least = 1);
std::string input_of(const std::vector<std::string>& pieces);

// Spaces are ignored.
std::string unhex(std::string hex);

}  // namespace millrace::fuzz
