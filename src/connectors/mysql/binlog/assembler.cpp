#include "connectors/mysql/binlog/assembler.h"

#include <algorithm>
#include <array>
#include <utility>

#include "connectors/mysql/binlog/compression.h"
#include "connectors/mysql/binlog/rows_event.h"
#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/binlog/tokens.h"
#include "core/byte_reader.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::string_view kIncidentLogged = "the source logged an incident, in place of changes";
constexpr std::string_view kUnseenXa =
    "an XA transaction was committed whose changes the job never saw";

[[noreturn]] void throw_unexpected(const Event& event) {
  throw Error(Reason::kBadLog,
              "the binlog has an event of type {} that is unknown or out of place.",
              static_cast<int>(event.type));
}

// These say nothing that the rows or the statement do not.
bool is_side_note(EventType type) {
  using enum EventType;
  constexpr std::array kSideNotes = {
      kStop,       kIntVar,         kAppendBlock, kDeleteFile,    kRand,
      kUserVar,    kBeginLoadQuery, kIgnorable,   kRowsQuery,     kTransactionContext,
      kViewChange, kAnnotateRows,   kCheckpoint,  kMariaGtidList, kStartEncryption,
      kHeartbeat,  kHeartbeatV2};
  return std::ranges::count(kSideNotes, type) != 0;
}

bool starts_transaction(EventType type) {
  using enum EventType;
  return type == kGtid || type == kAnonymousGtid || type == kTaggedGtid || type == kMariaGtid;
}

}  // namespace

Assembler::Assembler(Start start, Spool& spool, RowSieve::Needs needs)
    : start_(std::move(start)),
      spool_(spool),
      sieve_(spool, std::move(needs)),
      position_(start_.from),
      reading_{.server = start_.server},
      has_checksums_(start_.has_checksums) {}

bool Assembler::is_before_start() const { return !start_.by_gtid && !reading_.covers(start_.from); }

bool Assembler::take(std::string_view bytes) {
  const Event event = parse_event(bytes, has_checksums_);
  const bool was_before_start = is_before_start();
  if (event.end_offset != 0 && event.type != EventType::kFormatDescription &&
      event.type != EventType::kHeartbeatV2 && event.type != EventType::kStartEncryption) {
    // Only a large transaction takes a file past 4 GB, and no event is as large as half that.
    const auto step = static_cast<std::uint32_t>(event.end_offset - reading_.offset);
    if (step <= INT32_MAX || (!open_ && event.end_offset > reading_.offset))
      reading_.offset += step;
  }
  ended_ = false;
  if (starts_transaction(event.type)) {
    if (open_) throw_unexpected(event);
    begin(event);
    skipped_ = was_before_start;
  } else if (open_ && event.type != EventType::kRotate &&
             event.type != EventType::kFormatDescription) {
    take_inside(event);
  } else {
    take_outside(event);
  }
  if (ended_) finish();
  if (!open_) move_on();
  return ended_ && !skipped_;
}

void Assembler::take_outside(const Event& event) {
  // A file that ends inside a transaction was cut by a crash, which rolled the transaction back.
  open_ = false;
  if (event.type == EventType::kRotate) {
    ByteReader in(event.body);
    const std::uint64_t offset = in.little_endian(8);
    move_to_file(in.rest(), offset);
  } else if (event.type == EventType::kFormatDescription) {
    has_checksums_ = announces_checksums(event);
    reading_.timeline = event.timestamp;
    reading_.offset = std::max<std::uint64_t>(reading_.offset, event.end_offset);
    const LogPosition& from = start_.from;
    if (from.server == start_.server && from.file == reading_.file && from.timeline != 0 &&
        from.timeline != event.timestamp) {
      throw Error(Reason::kHistoryDiverged,
                  "{} is not the file that the job was reading: the source's binlog was reset. {}",
                  from.file, kCopyAgainRemedy);
    }
  } else if (event.type == EventType::kPreviousGtids) {
    if (start_.learns_gtids && !position_.gtids) position_.gtids = decode_gtids(event.body);
  } else if (event.type == EventType::kIncident) {
    spool_.clear();
    transaction_ = {.lost = std::string(kIncidentLogged)};
    skipped_ = is_before_start();
    ended_ = true;
  } else if (!is_side_note(event.type)) {
    throw_unexpected(event);
  }
}

void Assembler::move_to_file(std::string_view file, std::uint64_t offset) {
  if (file != reading_.file) reading_.timeline = 0;
  reading_.file = file;
  reading_.offset = offset;
}

// Starting by GTID or from a file's beginning, the stream passes places that we are beyond.
void Assembler::move_on() {
  if (reading_.file.empty() || (position_.server == reading_.server &&
                                !reading_.covers(position_) && position_.covers(reading_))) {
    return;
  }
  position_.server = reading_.server;
  if (reading_.timeline != 0 || position_.file != reading_.file)
    position_.timeline = reading_.timeline;
  position_.file = reading_.file;
  position_.offset = reading_.offset;
}

void Assembler::begin(const Event& event) {
  open_ = true;
  transaction_ = {parse_transaction_start(event)};
  writer_ = event.server_id;
  has_body_ = transaction_.start.has_body;
  // MariaDB has a flag in place of XA START.
  constexpr std::size_t kFlagsAt = 12;
  constexpr unsigned kPreparedXa = 64;
  is_xa_ = transaction_.start.mariadb &&
           (static_cast<unsigned char>(event.body[kFlagsAt]) & kPreparedXa) != 0;
  spool_.clear();
  sieve_.begin_transaction();
  savepoints_.clear();
  statements_end_ = 0;
}

void Assembler::take_inside(const Event& event) {
  if (event.type == EventType::kTableMap) {
    sieve_.take_table_map(event.body, is_xa_);
  } else if (is_rows_event(event.type)) {
    sieve_.take_rows(event);
  } else if (event.type == EventType::kXid) {
    ended_ = true;
  } else if (event.type == EventType::kQuery || event.type == EventType::kCompressedQuery ||
             event.type == EventType::kExecuteLoadQuery) {
    take_query(event);
  } else if (event.type == EventType::kXaPrepare) {
    prepare(parse_xa_prepare(event.body));
  } else if (event.type == EventType::kTransactionPayload) {
    unpack_payload(event.body, [&](std::string_view bytes) {
      const Event inner = parse_event(bytes, /*has_checksum=*/false);
      if (ended_ || inner.type == EventType::kTransactionPayload) throw_unexpected(inner);
      take_inside(inner);
    });
  } else if (event.type == EventType::kIncident) {
    transaction_.lost = kIncidentLogged;
    ended_ = !has_body_;
  } else if (!is_side_note(event.type)) {
    throw_unexpected(event);
  }
}

void Assembler::take_query(const Event& event) {
  const Query query = parse_query(event.type, event.body);
  Tokens in(query.text, query.sql_mode);
  if (in.accept("BEGIN")) {
    has_body_ = true;
  } else if (in.accept("XA")) {
    const std::string lowered = to_lower(query.text);
    take_xa(to_lower(in.take().text),
            trim(std::string_view(lowered).substr(std::min(lowered.find("x'"), lowered.size()))));
  } else if (in.accept("SAVEPOINT")) {
    savepoints_.emplace_back(to_lower(in.take().text), spool_.size());
  } else if (in.accept({"ROLLBACK", "TO"})) {
    in.accept("SAVEPOINT");
    roll_back_to(to_lower(in.take().text));
  } else if (in.accept("ROLLBACK")) {
    roll_back_to("");
    ended_ = true;
  } else if (in.accept("COMMIT")) {
    ended_ = true;
  } else {
    const StatementEffect effect = effect_of(query);
    if (event.uses_temporary_table && effect.kind == StatementEffect::Kind::kTruncate) {
      std::ranges::copy(effect.tables, std::back_inserter(transaction_.in_doubt));
    } else if (!transaction_.start.only_announces) {
      spool_.append(event.type, event.body);
    }
    // Temporary tables are why a rollback is logged at all, and concern no one else.
    if (effect.kind != StatementEffect::Kind::kNone) statements_end_ = spool_.size();
    ended_ = !has_body_;
  }
}

void Assembler::roll_back_to(const std::string& savepoint) {
  while (!savepoints_.empty() && savepoints_.back().first != savepoint) {
    if (may_fold_alike(savepoints_.back().first, savepoint, /*without_accents=*/true)) {
      transaction_.lost = "a transaction was rolled back to a savepoint that cannot be told apart";
    }
    savepoints_.pop_back();
  }
  // A savepoint that was set before the transaction's first write may not be logged.
  const std::uint64_t size = savepoints_.empty() ? 0 : savepoints_.back().second;
  // A statement may have written tables that no rollback restores.
  if (size < statements_end_) {
    transaction_.lost = "a transaction that was logged as statements was rolled back in part";
  }
  spool_.truncate(size);
  statements_end_ = std::min(statements_end_, size);
}

void Assembler::take_xa(std::string_view verb, std::string_view xid) {
  if (verb == "start" || verb == "begin") has_body_ = is_xa_ = true;
  if (verb != "commit" && verb != "rollback") return;
  ended_ = true;
  if (has_body_) {
    if (verb == "rollback") roll_back_to("");
    return;
  }
  const auto kept = position_.prepared.extract(std::string(xid));
  if (kept) settled_.push_back(kept.mapped());
  transaction_.commits_prepared = verb == "commit";
  if (verb == "commit" && !(kept && spool_.load(kept.mapped()))) transaction_.lost = kUnseenXa;
}

void Assembler::prepare(const XaPrepare& xa) {
  ended_ = true;
  if (xa.one_phase) return;
  // An earlier one of this name has ended without a word in the binlog.
  if (const auto stale = position_.prepared.extract(xa.xid)) settled_.push_back(stale.mapped());
  // Without its rows, its commit will be taken for one that was never seen.
  if (transaction_.lost.empty()) position_.prepared[xa.xid] = spool_.keep();
  transaction_.lost.clear();
  spool_.clear();
}

void Assembler::finish() {
  open_ = false;
  if (skipped_ && !is_before_start() && reading_.offset != start_.from.offset) {
    throw Error(Reason::kBadLog, "{} of {} is inside a transaction, so the job cannot start there.",
                start_.from.offset, start_.from.file);
  }
  const TransactionStart& start = transaction_.start;
  if (!position_.gtids || start.number == 0) {
    // An anonymous transaction: the set no longer says all that we have.
    if (!start.mariadb && start.commit_time != 0) position_.gtids.reset();
  } else if (start.mariadb) {
    position_.gtids->set_last(start.domain, {writer_, start.number});
  } else {
    position_.gtids->add(start.origin, start.number, start.number);
  }
}

}  // namespace millrace::mysql_source
