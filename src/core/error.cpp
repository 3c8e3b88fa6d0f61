#include "core/error.h"

#include <algorithm>
#include <array>

namespace millrace {
namespace {

constexpr std::string_view kRemote = "GET_REMOTE_DATA_ERROR";
constexpr std::string_view kLocal = "DB_ERR";
constexpr std::string_view kManual = "MANUAL_PAUSE_ERR";
constexpr std::string_view kFinal = "CANNOT_RESUME_ERR";

constexpr auto kPolicies = std::to_array<ErrorPolicy>({
    {Reason::kSyntax, "SYNTAX", kFinal, false},
    {Reason::kInvalid, "INVALID", kFinal, false},
    {Reason::kNotFound, "NOT_FOUND", kFinal, false},
    {Reason::kExists, "EXISTS", kFinal, false},
    {Reason::kReadOnly, "READ_ONLY", kFinal, false},
    {Reason::kForbidden, "FORBIDDEN", kFinal, false},
    {Reason::kLimit, "LIMIT", kFinal, false},
    {Reason::kTimeout, "TIMEOUT", kRemote, true},
    {Reason::kCanceled, "CANCELED", kLocal, true},
    {Reason::kSourceUnreachable, "SOURCE_UNREACHABLE", kRemote, true},
    {Reason::kSourceDenied, "SOURCE_DENIED", kRemote, true},
    {Reason::kSourceError, "SOURCE_ERROR", kRemote, true},
    {Reason::kTableBusy, "TABLE_BUSY", kRemote, true},
    {Reason::kStaleSchema, "STALE_SCHEMA", kRemote, true},
    {Reason::kStalled, "STALLED", kRemote, true},
    {Reason::kDiskFull, "DISK_FULL", kLocal, true},
    {Reason::kStorageError, "STORAGE_ERROR", kLocal, true},
    {Reason::kDestinationUnreachable, "DESTINATION_UNREACHABLE", kLocal, true},
    {Reason::kDestinationDenied, "DESTINATION_DENIED", kLocal, true},
    {Reason::kDestinationError, "DESTINATION_ERROR", kLocal, true},
    {Reason::kInternal, "INTERNAL", kLocal, true},
    {Reason::kPausedByUser, "PAUSED_BY_USER", kManual, false},
    {Reason::kSlotLost, "SLOT_LOST", kFinal, false},
    {Reason::kSlotReplaced, "SLOT_REPLACED", kFinal, false},
    {Reason::kBinlogLost, "BINLOG_LOST", kFinal, false},
    {Reason::kServerIdClash, "SERVER_ID_CLASH", kFinal, false},
    {Reason::kPublicationChanged, "PUBLICATION_CHANGED", kFinal, false},
    {Reason::kHistoryDiverged, "HISTORY_DIVERGED", kFinal, false},
    {Reason::kBadLog, "BAD_LOG", kFinal, false},
    {Reason::kSchemaChanged, "SCHEMA_CHANGED", kFinal, false},
    {Reason::kDestinationRestored, "DESTINATION_RESTORED", kFinal, false},
    {Reason::kDestinationConflict, "DESTINATION_CONFLICT", kFinal, false},
    {Reason::kValueNotStorable, "VALUE_NOT_STORABLE", kFinal, false},
    {Reason::kDamaged, "DAMAGED", kFinal, false},
});

constexpr bool lists_every_reason_in_order() {
  for (std::size_t i = 0; i < kPolicies.size(); ++i) {
    if (static_cast<std::size_t>(kPolicies[i].reason) != i) return false;
  }
  return kPolicies.back().reason == Reason::kDamaged;
}
static_assert(lists_every_reason_in_order());

constexpr std::size_t kProblemsShownMax = 20;

}  // namespace

const ErrorPolicy& policy_of(Reason reason) { return kPolicies[static_cast<std::size_t>(reason)]; }

Reason reason_named(std::string_view word) {
  const auto* found = std::ranges::find(kPolicies, word, &ErrorPolicy::word);
  return found == kPolicies.end() ? Reason::kInternal : found->reason;
}

void require_known_format(std::string_view place, std::int64_t format, std::int64_t newest) {
  if (format <= newest) return;
  throw Error(Reason::kDamaged,
              "{} has format {}, and this program reads up to {}. Run a newer Millrace.", place,
              format, newest);
}

void throw_displaced() {
  throw Error(Reason::kDestinationConflict,
              "another writer has taken the job's place in the destination. Stop it, then resume "
              "the job.");
}

void throw_restored() {
  throw Error(Reason::kDestinationRestored,
              "the destination lacks commits that the job made, so it was restored to an older "
              "state. If the newer one cannot be put back: {}",
              kCopyAgainRemedy);
}

void require_standing(Standing known, Standing stored) {
  if (stored.epoch > known.epoch) throw_displaced();
  if (stored.epoch < known.epoch || stored.commits < known.commits) throw_restored();
}

Failure Failure::from(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return {ours != nullptr ? ours->reason() : Reason::kInternal, error.what()};
}

void Failure::raise() const { throw Error(reason, "{}", message); }

void Findings::refuse_on_problems(Reason reason) const {
  if (problems_.empty()) return;
  if (problems_.size() == 1) throw Error(reason, "{}", problems_.front());
  std::string message = fmt::format("{} problems:", problems_.size());
  const std::size_t shown = std::min(problems_.size(), kProblemsShownMax);
  for (std::size_t i = 0; i < shown; ++i) message += fmt::format("\n{}. {}", i + 1, problems_[i]);
  if (shown < problems_.size())
    message += fmt::format("\nand {} more. For a new job, EXPLAIN CREATE JOB lists them all.",
                           problems_.size() - shown);
  throw Error(reason, "{}", message);
}

}  // namespace millrace
