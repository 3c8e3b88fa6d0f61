#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace millrace {

// Why something failed. One table in error.cpp gives each its public word and its retry policy.
enum class Reason : std::uint8_t {
  // A statement is refused.
  kSyntax,
  kInvalid,
  kNotFound,
  kExists,
  kReadOnly,
  kForbidden,
  kLimit,
  kTimeout,
  kCanceled,
  // A job pauses, and resumes by itself.
  kSourceUnreachable,
  kSourceDenied,
  kSourceError,
  kTableBusy,
  kStaleSchema,
  kStalled,
  kDiskFull,
  kStorageError,
  kDestinationUnreachable,
  kDestinationDenied,
  kDestinationError,
  kInternal,
  // A job stops until someone acts.
  kPausedByUser,
  kSlotLost,
  kSlotReplaced,
  kBinlogLost,
  kServerIdClash,
  kPublicationChanged,
  kHistoryDiverged,
  kBadLog,
  kSchemaChanged,
  kDestinationRestored,
  kDestinationConflict,
  kValueNotStorable,
  kDamaged,
};

struct ErrorPolicy {
  Reason reason;
  std::string_view word;  // ErrorMsg's "reason"
  std::string_view code;  // ErrorMsg's "code"
  bool passing;           // whether the job resumes by itself
};

const ErrorPolicy& policy_of(Reason reason);

// The reason with this public word; kInternal if there is none.
Reason reason_named(std::string_view word);

// The one exception type. Its message names the thing, the cause and the way out, and never holds
// a password or a value of a left-out column.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(Reason reason, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), reason_(reason) {}

  Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

// How a message ends when only a new copy can mend the fault.
inline constexpr std::string_view kCopyAgainRemedy =
    "Run RESYNC JOB, with the job's name, to copy its tables again.";

// Throws kDamaged if what is stored in `place` has a later format than `newest`.
void require_known_format(std::string_view place, std::int64_t format, std::int64_t newest);

// For a writer whose epoch is no longer the job's.
[[noreturn]] void throw_displaced();
// For a writer that finds fewer commits than it has made.
[[noreturn]] void throw_restored();

// Where a job stands in a destination.
struct Standing {
  std::int64_t epoch = 0;
  std::int64_t commits = 0;
};
// Throws one of those two unless the destination holds at least what the writer knows of. That must
// have been read first, since other threads go on committing.
void require_standing(Standing known, Standing stored);

// An error as plain data, to be stored or passed between threads.
struct Failure {
  Reason reason = Reason::kInternal;
  std::string message;

  static Failure from(const std::exception& error);
  bool passing() const { return policy_of(reason).passing; }
  [[noreturn]] void raise() const;
  bool operator==(const Failure&) const = default;
};

// Collects what is wrong with a statement, so that one refusal reports all of it.
class Findings {
 public:
  template <typename... Args>
  void problem(fmt::format_string<Args...> format, Args&&... args) {
    problems_.push_back(fmt::format(format, std::forward<Args>(args)...));
  }
  template <typename... Args>
  void warning(fmt::format_string<Args...> format, Args&&... args) {
    warnings_.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  const std::vector<std::string>& problems() const { return problems_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Throws one error with every problem, if there is any.
  void refuse_on_problems(Reason reason = Reason::kInvalid) const;

 private:
  std::vector<std::string> problems_;
  std::vector<std::string> warnings_;
};

}  // namespace millrace
