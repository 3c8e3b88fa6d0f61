#include "connectors/postgres/log_reader.h"

#include <algorithm>
#include <utility>

#include "connectors/postgres/admission.h"
#include "connectors/postgres/change_decoder.h"
#include "connectors/postgres/enum_labels.h"
#include "connectors/postgres/slot.h"
#include "connectors/postgres/snapshot.h"
#include "connectors/postgres/wal_stream.h"
#include "platform/clock.h"

namespace millrace::postgres {
namespace {

class SlotReader final : public LogReader {
 public:
  SlotReader(Link& link, LogPosition position, LogDelivery delivery)
      : link_(link),
        position_(std::move(position)),
        stream_(link, position_.offset, delivery),
        admission_(link) {}

  void follow(const FollowedTable& table) override { decoder_.follow(table); }
  void release(const TableSchema& table) override { unpublish(link_, table); }
  void forget(TableId table) override { decoder_.forget(table); }
  bool fits(TableId table) const override { return decoder_.fits(table); }
  std::string doubt_about_early(const TableSchema& before,
                                const TableSchema& after) const override {
    return may_have_reused_label(before, after, message_.xid)
               ? "an enum label may have been renamed"
               : "";
  }

  LogEvent next(Duration patience) override {
    // Gives the caller a look now and then, while a large transaction concerns other tables.
    constexpr int kSkippedMessagesMax = 10'000;
    for (int skipped = 0; skipped < kSkippedMessagesMax; ++skipped) {
      if (const std::optional<LogEvent> event = decoder_.next()) return *event;
      const std::optional<WalStream::Message> received = stream_.read(patience);
      if (!received) break;
      if (!received->data.empty()) {
        if (const auto boundary = take(received->data)) return {*boundary};
      } else if (!in_transaction_ && received->sent > position_.offset) {
        advance_to(received->sent);
        break;
      }
    }
    return decoder_.next().value_or(LogEvent());
  }

  void wake() override { stream_.wake(); }
  LogPosition position() const override { return position_; }
  UnixMillis commit_time() const override { return message_.commit_time; }

  bool is_visible() override {
    // An old snapshot could be wrong about ids that have wrapped around since.
    constexpr auto kSnapshotLifetime = std::chrono::minutes(1);
    const Instant now = system_clock().now();
    if (snapshot_ && now - snapshot_taken_ < kSnapshotLifetime && snapshot_->sees(message_.xid))
      return true;
    snapshot_.emplace(link_.query("SELECT pg_current_snapshot()").at(0).text(0));
    snapshot_taken_ = now;
    return snapshot_->sees(message_.xid);
  }

  bool is_seen_by(const std::string& snapshot) const override {
    return Snapshot(snapshot).sees(message_.xid);
  }

  std::vector<TableId> admit(const std::vector<TablePtr>& tables, TaskControl& control) override {
    std::vector<TableId> admitted = admission_.poll(tables, position_.offset, control);
    if (admission_.take_needs_restart()) stream_.restart(position_.offset);
    return admitted;
  }

  void acknowledge(const LogPosition& position) override {
    stream_.acknowledge(position.offset, position_.offset);
  }
  void keep_alive() override { stream_.keep_alive(); }

 private:
  // Says if the message begins or ends a transaction.
  std::optional<LogEvent::Kind> take(std::string_view data) {
    using Type = pgoutput::Message::Type;
    pgoutput::parse(data, message_);
    // The server's own rule for where a stream starts.
    if (message_.type == Type::kBegin && !in_transaction_)
      passes_over_ = message_.commit_lsn < position_.offset;
    if (passes_over_) {
      decoder_.pass_over(message_);
      passes_over_ = message_.type != Type::kCommit;
      return std::nullopt;
    }
    if ((message_.type == Type::kBegin) == in_transaction_) {
      throw Error(Reason::kBadLog,
                  "the source's log has transactions that overlap or lack a start.");
    }
    switch (message_.type) {
      case Type::kBegin: in_transaction_ = true; return LogEvent::Kind::kBegin;
      case Type::kCommit:
        in_transaction_ = false;
        advance_to(message_.end_lsn);
        return LogEvent::Kind::kCommit;
      case Type::kOrigin:
      case Type::kTypeName: break;
      default: decoder_.take(message_);
    }
    return std::nullopt;
  }

  void advance_to(Lsn lsn) {
    position_.offset = std::max(position_.offset, lsn);
    position_.timeline = timeline_;
  }

  Link& link_;
  LogPosition position_;
  const std::uint32_t timeline_ = link_.server.facts().timeline;
  WalStream stream_;
  Admission admission_;
  ChangeDecoder decoder_{[this](std::uint32_t oid) {
    return !link_.query(fmt::format("SELECT FROM pg_inherits WHERE inhrelid = {}", oid)).empty();
  }};
  pgoutput::Message message_;
  bool in_transaction_ = false;
  bool passes_over_ = false;  // the messages are of a transaction from before the position
  std::optional<Snapshot> snapshot_;
  Instant snapshot_taken_;
};

}  // namespace

std::unique_ptr<LogReader> open_log_reader(Link& link, const LogPosition& position,
                                           LogDelivery delivery) {
  return std::make_unique<SlotReader>(link, position, delivery);
}

}  // namespace millrace::postgres
