#include "sql/syntax/job_parser.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"
#include "sql/syntax/stream_parser.h"

namespace millrace::sql {
namespace {

// A year: far below where a Duration would overflow.
constexpr int kMaxWaitSeconds = 365 * 24 * 3600;

bool may_hold_secret(std::string_view key) {
  constexpr auto kHints = std::to_array<std::string_view>({"pass", "secret", "url", "uri"});
  const std::string lowered = to_lower(key);
  return std::ranges::any_of(
      kHints, [&](std::string_view hint) { return lowered.find(hint) != std::string::npos; });
}

void parse_property(TokenCursor& in, Properties& properties) {
  const std::string key = in.string("a property name in quotes");
  in.conceal(may_hold_secret(key));
  in.expect("=");
  const bool is_number = in.peek().kind == TokenKind::kNumber;
  std::string value = is_number ? in.take().value() : in.string("a value in quotes");
  if (!properties.emplace(key, std::move(value)).second) {
    throw Error(Reason::kInvalid, "the property \"{}\" is given twice. Keep one.", key);
  }
}

void parse_source_and_target(TokenCursor& in, JobDefinition& job, bool needs_properties) {
  job.source_kind = to_lower(in.name("a source kind, such as POSTGRES"));
  if (in.accept("(")) {
    job.source = parse_properties(in);
  } else if (needs_properties) {
    in.fail();
  }
  in.expect("TO DATABASE");
  ObjectName target = in.database_name();
  job.target_catalog = std::move(target.catalog);
  job.target_database = std::move(target.database);
  if (in.accept("(")) job.target = parse_properties(in);
}

// `table` or `schema.table`, as a property would name it.
std::string parse_source_table(TokenCursor& in) {
  if (!in.accept("TABLE")) return "";
  const auto part = [&] {
    const std::string name = in.name("a table name");
    return name.find_first_of(".,*\" ") == std::string::npos ? name : quote(name);
  };
  const std::string first = part();
  return in.accept_unlisted(".") ? first + '.' + part() : first;
}

}  // namespace

Properties parse_properties(TokenCursor& in) {
  Properties properties;
  while (!in.accept(")")) {
    parse_property(in, properties);
    if (in.accept(",")) continue;
    in.expect(")");
    break;
  }
  in.conceal(false);
  return properties;
}

std::vector<std::string> parse_column_names(TokenCursor& in) {
  std::vector<std::string> names{in.name("a column name")};
  while (in.accept(",")) names.push_back(in.name("a column name"));
  in.expect(")");
  return names;
}

CreateJob parse_create_job(TokenCursor& in) {
  CreateJob statement{.if_not_exists = in.accept("IF NOT EXISTS")};
  JobDefinition& job = statement.definition;
  if (in.peek().is("ON") && in.peek(1).is("STREAMING")) in.fail("a job name");
  job.name = in.name("a job name");
  if (in.accept("PROPERTIES")) {
    in.expect("(");
    job.properties = parse_properties(in);
  }
  in.expect("ON STREAMING");
  if (in.accept("COMMENT")) job.comment = in.string("a comment in quotes");
  if (in.accept("FROM")) {
    parse_source_and_target(in, job, /*needs_properties=*/true);
  } else {
    in.expect("DO INSERT");
    parse_stream_insert(in, job);
  }
  return statement;
}

AlterJob parse_alter_job(TokenCursor& in) {
  JobDefinition changes{.name = in.name("a job name")};
  const bool has_properties = in.accept("PROPERTIES");
  if (has_properties) {
    in.expect("(");
    changes.properties = parse_properties(in);
  }
  if (in.accept("FROM")) {
    parse_source_and_target(in, changes, /*needs_properties=*/false);
  } else if (in.accept("INSERT") || in.accept_unlisted("DO INSERT")) {
    parse_stream_insert(in, changes);
  } else if (!has_properties) {
    in.fail();
  }
  return {std::move(changes)};
}

VerifyJob parse_verify_job(TokenCursor& in) {
  return {in.name("a job name"), parse_source_table(in), in.accept("REPAIR")};
}

ResyncJob parse_resync_job(TokenCursor& in) {
  return {in.name("a job name"), parse_source_table(in)};
}

DropJob parse_drop_job(TokenCursor& in) {
  DropJob statement{.if_exists = in.accept("IF EXISTS")};
  statement.name = parse_job_selector(in);
  statement.force = in.accept("FORCE");
  return statement;
}

WaitForJob parse_wait_for_job(TokenCursor& in) {
  WaitForJob statement{.name = in.name("a job name")};
  if (!in.accept("TIMEOUT")) return statement;
  const auto seconds = parse_number<double>(in.peek().text);
  if (in.peek().kind != TokenKind::kNumber || !seconds || *seconds > kMaxWaitSeconds) {
    in.fail(fmt::format("a number of seconds up to {}", kMaxWaitSeconds));
  }
  in.take();
  statement.timeout = from_seconds(*seconds);
  return statement;
}

std::string parse_job_selector(TokenCursor& in) {
  if (!in.accept("WHERE jobname")) return in.name("a job name");
  in.expect("=");
  return in.string("a job name in quotes");
}

}  // namespace millrace::sql
