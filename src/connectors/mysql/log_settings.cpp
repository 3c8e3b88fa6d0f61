#include "connectors/mysql/log_settings.h"

#include <charconv>

#include "connectors/mysql/binlog/event.h"
#include "connectors/mysql/server.h"
#include "core/encoding.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

// Far from the small numbers that people give their servers.
constexpr std::string_view kDefaultServerIds = "1000000000-2147483647";

ServerIds read_server_ids(const JobSpec& job, Findings& findings) {
  const auto given = job.definition.source.find("server_id");
  const std::string_view range =
      given != job.definition.source.end() ? given->second : kDefaultServerIds;
  const std::vector<std::string_view> ends = split_unquoted(range, '-');
  const std::uint32_t first = parse_number<std::uint32_t>(ends.front()).value_or(0);
  const std::uint32_t last = parse_number<std::uint32_t>(ends.back()).value_or(0);
  if (ends.size() > 2 || first == 0 || last < first) {
    findings.problem("server_id is '{}'. Give a number from 1 to {}, or a range such as 5400-5499.",
                     range, UINT32_MAX);
    return {};
  }
  std::uint64_t seed = 0;
  std::from_chars(job.uid.data(), job.uid.data() + job.uid.size(), seed, 16);
  return {first, last,
          static_cast<std::uint32_t>(first + seed % (std::uint64_t{last} - first + 1))};
}

// GTIDs win where both are given, as in a job's own CurrentOffset.
std::optional<LogPosition> position_in(std::string_view json) {
  Properties members = decode_members(json).value_or(Properties());
  if (members.contains("gtids") && (!members["gtids"].empty() || !members.contains("file"))) {
    const std::optional<GtidSet> gtids = GtidSet::parse(members["gtids"]);
    return gtids ? std::optional(LogPosition{.gtids = gtids}) : std::nullopt;
  }
  const std::uint64_t offset = parse_number<std::uint64_t>(members["pos"]).value_or(0);
  if (members["file"].empty() || offset < kFirstEventOffset) return std::nullopt;
  return LogPosition{.offset = offset, .file = members["file"]};
}

}  // namespace

LogSettings LogSettings::of(const JobSpec& job, Findings& findings) {
  LogSettings settings{read_server_ids(job, findings), job.options.start};
  if (const std::string_view obstacle = obstacle_to_tls(job.options.endpoint); !obstacle.empty())
    findings.problem("{}", obstacle);
  if (settings.start != StartMode::kPosition) return settings;
  if (const auto position = position_in(job.options.start_position)) {
    settings.position = *position;
  } else {
    findings.problem(R"(offset is {}. A MySQL position is {{"file":"binlog.000001","pos":"4"}} or )"
                     R"({{"gtids":"..."}}.)",
                     job.options.start_position);
  }
  return settings;
}

LogSettings LogSettings::of(const JobSpec& job) {
  Findings checked_at_create;
  return of(job, checked_at_create);
}

}  // namespace millrace::mysql_source
