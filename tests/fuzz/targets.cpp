#include "fuzz/targets.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "platform/log.h"
#include "support/failure.h"

namespace millrace::fuzz {
namespace {

constexpr std::string_view kMark = "\xf5\xf6";

}  // namespace

bool Target::accepts(std::string_view input) const {
  try {
    parse(input);
    return true;
  } catch (const Error& error) {
    if (error.reason() == Reason::kInternal) throw;
    return false;
  }
}

std::vector<Target> all_targets() {
  log::set_level(log::Level::kOff);
  return {sql_target(),     mysql_protocol_target(), pgoutput_target(), copy_target(),
          binlog_target(),  binlog_values_target(),  edit_log_target(), avro_target(),
          scalars_target(), settings_target()};
}

std::vector<std::string> pieces_of(std::string_view input, std::size_t at_least) {
  std::vector<std::string> pieces;
  while (!input.empty() || pieces.size() < at_least) {
    const std::size_t size = pieces.emplace_back(input.substr(0, input.find(kMark))).size();
    input.remove_prefix(std::min(input.size(), size + kMark.size()));
  }
  return pieces;
}

std::string input_of(const std::vector<std::string>& pieces) { return join(pieces, kMark); }

std::string unhex(std::string hex) {
  std::erase(hex, ' ');
  std::string bytes;
  if (!append_from_hex(bytes, hex)) harness::fail("{} is not hex", hex);
  return bytes;
}

}  // namespace millrace::fuzz
