#include "connectors/postgres/log_settings.h"

#include <cctype>

#include "core/encoding.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

// With the prefix and the uid, within PostgreSQL's 63 bytes.
constexpr std::size_t kJobNameBytesMax = 32;

std::string own_name(const JobSpec& job) {
  std::string name = to_lower(job.definition.name.substr(0, kJobNameBytesMax));
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0) c = '_';
  }
  return fmt::format("millrace_{}_{}", name, job.uid);
}

std::optional<Lsn> lsn_in(std::string_view json) {
  const std::optional<Properties> members = decode_members(json);
  if (!members || !members->contains("lsn")) return std::nullopt;
  const std::string& text = members->at("lsn");
  return text.find('/') == std::string::npos ? parse_number<Lsn>(text) : parse_lsn(text);
}

}  // namespace

LogSettings LogSettings::of(const JobSpec& job, Findings& findings) {
  LogSettings settings{own_name(job), own_name(job)};
  const Properties& given = job.definition.source;
  if (const auto slot = given.find("slot_name"); slot != given.end()) {
    settings.slot = trim(slot->second);
    settings.owns_slot = false;
  }
  if (const auto publication = given.find("publication_name"); publication != given.end()) {
    settings.publication = trim(publication->second);
    settings.owns_publication = false;
  }
  settings.start = job.options.start;
  if (settings.start == StartMode::kEarliest) {
    findings.problem(R"(PostgreSQL has no offset 'earliest'. Use initial, snapshot, latest or )"
                     R"({{"lsn":"..."}}.)");
  } else if (settings.start == StartMode::kPosition) {
    settings.start_lsn = lsn_in(job.options.start_position).value_or(0);
    if (settings.start_lsn == 0) {
      findings.problem(R"(offset is {}. A PostgreSQL position is {{"lsn":"..."}}, in decimal or )"
                       R"(as X/Y.)",
                       job.options.start_position);
    } else if (settings.owns_slot || settings.owns_publication) {
      findings.problem(
          "an lsn offset needs slot_name and publication_name, of a slot and a "
          "publication older than it: a new slot cannot go back in the log.");
    }
  }
  return settings;
}

LogSettings LogSettings::of(const JobSpec& job) {
  Findings checked_at_create;
  return of(job, checked_at_create);
}

}  // namespace millrace::postgres
