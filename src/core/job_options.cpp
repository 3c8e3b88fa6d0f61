#include "core/job_options.h"

#include <algorithm>
#include <array>
#include <limits>
#include <thread>

#include "core/endpoint_properties.h"
#include "core/text.h"

namespace millrace {
namespace {

constexpr std::int64_t kSplitSizeMax = 100'000'000;
constexpr std::int64_t kParallelismMax = 64;
constexpr unsigned kDefaultParallelismMax = 4;
constexpr std::int64_t kIntervalSecondsMax = 86'400;
constexpr std::int64_t kAnySize = std::numeric_limits<std::int64_t>::max();

// Doris has these, so statements written for it may too. One that ends in a dot is a prefix.
constexpr auto kWithoutEffect = std::to_array<std::string_view>(
    {"driver_url", "driver_class", "skip_snapshot_backfill", "snapshot_split_key", "compute_group",
     "session.", "load.", "table.create.properties."});

bool has_no_effect(std::string_view key) {
  return std::ranges::any_of(kWithoutEffect, [&](std::string_view known) {
    return known.ends_with('.') ? key.starts_with(known) : key == known;
  });
}

std::optional<std::int64_t> parse_bytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = parse_number<std::int64_t>(text.substr(0, digits));
  const std::string unit = to_lower(trim(text.substr(digits)));
  if (!number || unit.empty() || unit == "b") return number;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string_view rest = std::string_view(unit).substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return {};
  const std::int64_t factor = std::int64_t{1} << (10 * (power + 1));
  return *number <= kAnySize / factor ? std::optional(*number * factor) : std::nullopt;
}

std::optional<std::int64_t> parse_seconds(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::int64_t>({1, 60, 3600, 86'400});
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = parse_number<std::int32_t>(text.substr(0, digits));
  const std::string unit = to_lower(trim(text.substr(digits)));
  const std::size_t index = std::string_view("smhd").find(unit);
  if (!number || unit.size() > 1 || index == std::string_view::npos) return std::nullopt;
  return *number * kUnits[index];
}

// Reads one property list, and remembers which keys were asked for, to report the others.
class PropertyReader {
 public:
  PropertyReader(const Properties& properties, std::string_view list_name, Findings& findings)
      : properties_(properties), list_name_(list_name), findings_(findings) {}

  std::optional<std::string_view> text(std::string_view key) {
    known_.push_back(key);
    const auto found = properties_.find(key);
    return found == properties_.end() ? std::nullopt : std::optional(trim(found->second));
  }

  std::optional<std::int64_t> count(std::string_view key, std::int64_t max) {
    const auto given = text(key);
    if (!given) return std::nullopt;
    const auto number = parse_number<std::int64_t>(*given);
    if (number && *number >= 1 && *number <= max) return number;
    findings_.problem("{} is '{}'. Give a whole number from 1{}.", key, *given,
                      max == kAnySize ? " up" : fmt::format(" to {}", max));
    return std::nullopt;
  }

  std::optional<std::int64_t> bytes(std::string_view key) {
    const auto given = text(key);
    const auto size = given ? parse_bytes(*given) : std::nullopt;
    if (given && !size) findings_.problem("{} is '{}'. Give a size, such as 500 MB.", key, *given);
    return size;
  }

  std::optional<std::int64_t> seconds(std::string_view key) {
    const auto given = text(key);
    const auto span = given ? parse_seconds(*given) : std::nullopt;
    if (given && !span)
      findings_.problem("{} is '{}'. Give seconds, or a time such as 30m, 12h or 7d.", key, *given);
    return span;
  }

  // `words` are in the order of the enumeration.
  template <typename Enum>
  std::optional<Enum> choice(std::string_view key, const std::vector<std::string>& words,
                             std::string_view besides = "") {
    const auto given = text(key);
    if (!given) return std::nullopt;
    const auto found = std::ranges::find(words, to_lower(*given));
    if (found != words.end()) return static_cast<Enum>(found - words.begin());
    findings_.problem("{} is '{}'. Use one of {}{}.", key, *given, join(words), besides);
    return std::nullopt;
  }

  bool knows(std::string_view key) const { return std::ranges::count(known_, key) != 0; }

  void report_others(bool has_table_properties = false) const {
    for (const auto& [key, value] : properties_) {
      if (has_no_effect(key)) {
        findings_.warning("the property \"{}\" has no effect.", key);
      } else if (key == "offset" && !knows(key)) {
        findings_.problem(
            "\"offset\" belongs among the source's properties. Only ALTER JOB also takes it as a "
            "job property.");
      } else if (!knows(key) && !(has_table_properties && TableSelection::is_table_property(key))) {
        const std::string_view nearest = nearest_word(key, known_);
        findings_.problem("unknown {} property \"{}\".{}", list_name_, key,
                          nearest.empty() ? "" : fmt::format(" Did you mean \"{}\"?", nearest));
      }
    }
  }

 private:
  const Properties& properties_;
  std::string_view list_name_;
  Findings& findings_;
  std::vector<std::string_view> known_;
};

void read_job_properties(PropertyReader& reader, JobOptions& options) {
  options.max_interval_seconds =
      reader.count("max_interval", kIntervalSecondsMax).value_or(options.max_interval_seconds);
  options.snapshot_retention_seconds =
      reader.seconds("snapshot_retention").value_or(options.snapshot_retention_seconds);
  options.auto_resync_max_bytes =
      reader.bytes("auto_resync_max_bytes").value_or(options.auto_resync_max_bytes);
  options.keyless_max_bytes = reader.bytes("keyless_max_bytes").value_or(options.keyless_max_bytes);
  reader.report_others();
}

void read_source_properties(PropertyReader& reader, const SourceSyntax& syntax,
                            JobOptions& options) {
  if (const auto offset = reader.text("offset"); offset && offset->starts_with('{')) {
    options.start = StartMode::kPosition;
    options.start_position = *offset;
  } else {
    options.start = reader
                        .choice<StartMode>("offset", {"initial", "snapshot", "latest", "earliest"},
                                           ", or a position in JSON")
                        .value_or(options.start);
  }
  options.split_size =
      reader.count("snapshot_split_size", kSplitSizeMax).value_or(options.split_size);
  options.parallelism =
      reader.count("snapshot_parallelism", kParallelismMax)
          .value_or(std::clamp(std::thread::hardware_concurrency(), 1U, kDefaultParallelismMax));
  options.rows_per_second = reader.count("snapshot_max_rows_per_second", kAnySize);
  options.on_schema_change =
      reader.choice<OnSchemaChange>("schema_change_behavior", {"evolve", "ignore", "pause"})
          .value_or(options.on_schema_change);
  for (const std::string_view key : kEndpointProperties) reader.text(key);
  for (const std::string_view key : {"include_tables", "exclude_tables"}) reader.text(key);
  for (const std::string_view key : syntax.own_properties) reader.text(key);
  reader.report_others(/*has_table_properties=*/true);
}

void read_target_properties(PropertyReader& reader, JobOptions& options) {
  options.existing_tables =
      reader.choice<ExistingTables>("existing_tables", {"refuse", "replace", "merge"})
          .value_or(options.copies_rows() ? ExistingTables::kRefuse : ExistingTables::kMerge);
  options.snapshot_retention_seconds =
      reader.seconds("snapshot_retention").value_or(options.snapshot_retention_seconds);
  reader.text("target_name");
  reader.report_others();
}

}  // namespace

Properties& list_for(std::string_view key, JobDefinition& job) {
  const auto is_read_by = [&](void (*read)(PropertyReader&, JobOptions&)) {
    const Properties none;
    Findings findings;
    JobOptions options;
    PropertyReader reader(none, "", findings);
    read(reader, options);
    return reader.knows(key);
  };
  if (is_read_by(read_job_properties)) return job.properties;
  return is_read_by(read_target_properties) ? job.target : job.source;
}

JobOptions parse_job_options(const JobDefinition& definition, const SourceSyntax& syntax,
                             Findings& findings) {
  JobOptions options;
  PropertyReader job(definition.properties, "job", findings);
  PropertyReader source(definition.source, "source", findings);
  PropertyReader target(definition.target, "target", findings);
  read_job_properties(job, options);
  read_source_properties(source, syntax, options);
  read_target_properties(target, options);

  options.keeps_every_change = definition.stream.has_value();
  options.endpoint = parse_endpoint(definition.source, findings);
  const std::string& scheme = options.endpoint.scheme;
  if (!scheme.empty() &&
      std::ranges::find(syntax.url_schemes, scheme) == syntax.url_schemes.end()) {
    findings.problem("the URL starts with {}://, but this kind of source needs {}://.", scheme,
                     syntax.url_schemes.front());
  } else if (!scheme.empty() && options.endpoint.database.empty()) {
    findings.problem("no database is given. Put it in the URL, or set \"database\".");
  }

  JobDefinition effective = definition;
  std::erase_if(effective.source, [](const auto& entry) { return has_no_effect(entry.first); });
  const bool has_schemas = !syntax.default_schema.empty();
  options.selection = TableSelection(
      effective, has_schemas ? syntax.default_schema : options.endpoint.database, findings);
  return options;
}

}  // namespace millrace
