#include "sql/variables.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace millrace::sql {
namespace {

constexpr std::int64_t kMaxTimeoutSeconds = std::int64_t{365} * 24 * 3600;

enum class Setting : std::uint8_t {
  kSwitch,
  kSeconds,
  kCount,
  kCharacterSet,  // always UTF-8, under whichever name
  kIgnored,       // drivers set it as a matter of course, and no result depends on it
  kFixed,         // another value gets a warning
};

struct VariableRule {
  std::string_view name;
  std::string_view initial;
  Setting setting = Setting::kFixed;
};

constexpr auto kVariableRules = std::to_array<VariableRule>({
    {"auto_increment_increment", "1"},
    {"autocommit", "1", Setting::kSwitch},
    {"character_set_client", "utf8mb4", Setting::kCharacterSet},
    {"character_set_connection", "utf8mb4", Setting::kCharacterSet},
    {"character_set_database", "utf8mb4", Setting::kCharacterSet},
    {"character_set_results", "utf8mb4", Setting::kCharacterSet},
    {"character_set_server", "utf8mb4", Setting::kCharacterSet},
    {"collation_connection", "utf8mb4_bin", Setting::kIgnored},
    {"collation_database", "utf8mb4_bin", Setting::kIgnored},
    {"collation_server", "utf8mb4_bin", Setting::kIgnored},
    {"enable_preload_external_metadata", "1", Setting::kSwitch},
    {"foreign_key_checks", "0", Setting::kIgnored},
    {"init_connect", ""},
    {"interactive_timeout", "28800", Setting::kIgnored},
    {"join_reorder_max_joins", "10", Setting::kCount},
    {"license", "Apache-2.0"},
    {"lower_case_table_names", "2"},
    {"max_allowed_packet", "67108864"},
    {"max_execution_time", "0"},
    {"max_join_size", "9223372036854775807"},
    {"net_buffer_length", "16384"},
    {"net_read_timeout", "30", Setting::kIgnored},
    {"net_write_timeout", "60", Setting::kSeconds},
    {"performance_schema", "0"},
    {"query_cache_size", "0"},
    {"query_cache_type", "OFF"},
    {"query_timeout", "300", Setting::kSeconds},
    {"read_only", "0"},
    {"session_track_schema", "0", Setting::kIgnored},
    {"session_track_system_variables", "", Setting::kIgnored},
    {"socket", ""},
    {"sql_auto_is_null", "0"},
    {"sql_mode", "", Setting::kIgnored},
    {"sql_quote_show_create", "1", Setting::kIgnored},
    {"sql_safe_updates", "0", Setting::kIgnored},
    {"sql_select_limit", "9223372036854775807", Setting::kCount},
    {"system_time_zone", "UTC"},
    {"time_zone", "+00:00"},
    {"transaction_isolation", "READ-COMMITTED"},
    {"transaction_read_only", "0", Setting::kIgnored},
    {"tx_isolation", "READ-COMMITTED"},
    {"tx_read_only", "0", Setting::kIgnored},
    {"use_join_reorder", "1", Setting::kSwitch},
    {"version", ""},
    {"version_comment", "Millrace"},
    {"wait_timeout", "28800", Setting::kSeconds},
});

const VariableRule& rule_for(std::string_view written) {
  const std::string name = to_lower(written.substr(written.find('.') + 1));
  const auto* rule = std::ranges::find(kVariableRules, name, &VariableRule::name);
  if (rule != kVariableRules.end()) return *rule;
  std::vector<std::string_view> names;
  names.reserve(kVariableRules.size());
  for (const VariableRule& known : kVariableRules) names.push_back(known.name);
  const std::string_view nearest = nearest_word(name, names);
  throw Error(
      Reason::kInvalid, "unknown variable '{}'. {}", name,
      nearest.empty() ? "SHOW VARIABLES lists them." : fmt::format("Did you mean '{}'?", nearest));
}

Value initial_value(const VariableRule& rule) {
  const auto number = parse_number<std::int64_t>(rule.initial);
  return number ? Value::integer(*number) : Value::text(rule.initial);
}

Value switch_value(std::string_view name, std::string_view text) {
  if (text == "1" || text == "on" || text == "true") return Value::integer(1);
  if (text == "0" || text == "off" || text == "false") return Value::integer(0);
  throw Error(Reason::kInvalid, "{} must be ON or OFF.", name);
}

Value bounded_value(std::string_view name, std::string_view text, std::int64_t low,
                    std::int64_t high) {
  const auto number = parse_number<std::int64_t>(text);
  if (number && *number >= low && *number <= high) return Value::integer(*number);
  throw Error(Reason::kInvalid, "{} must be a whole number from {} to {}.", name, low, high);
}

}  // namespace

Variables::Variables(std::string_view server_version) {
  for (const VariableRule& rule : kVariableRules) values_.emplace(rule.name, initial_value(rule));
  values_["version"] = Value::text(server_version);
}

ValueView Variables::get(std::string_view name) const {
  return values_.find(rule_for(name).name)->second.view();
}

std::optional<std::string> Variables::set(std::string_view name,
                                          const std::optional<Value>& value) {
  const VariableRule& rule = rule_for(name);
  Value& current = values_.find(rule.name)->second;
  const std::string text = to_lower(value ? to_display(value->view()) : rule.initial);
  switch (rule.setting) {
    case Setting::kSwitch: current = switch_value(rule.name, text); return std::nullopt;
    case Setting::kSeconds:
      current = bounded_value(rule.name, text, 1, kMaxTimeoutSeconds);
      return std::nullopt;
    case Setting::kCount:
      current = bounded_value(rule.name, text, 0, INT64_MAX);
      return std::nullopt;
    case Setting::kIgnored: return std::nullopt;
    case Setting::kCharacterSet:
      if (text.starts_with("utf8") || (value && value->view().is_null())) return std::nullopt;
      break;
    case Setting::kFixed: break;
  }
  const std::string kept = to_display(current.view());
  if (!value || equals_ignoring_case(text, kept)) return std::nullopt;
  return fmt::format("{} cannot be changed, and stays '{}'.", rule.name, kept);
}

Duration Variables::write_timeout() const {
  return std::chrono::seconds(get("net_write_timeout").as_integer());
}

Duration Variables::idle_timeout() const {
  return std::chrono::seconds(get("wait_timeout").as_integer());
}

Duration Variables::query_timeout() const {
  return std::chrono::seconds(get("query_timeout").as_integer());
}

}  // namespace millrace::sql
