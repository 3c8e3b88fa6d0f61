#include "connectors/mysql/log_reader.h"

#include <algorithm>
#include <map>
#include <utility>

#include "connectors/mysql/binlog_stream.h"
#include "connectors/mysql/change_decoder.h"
#include "connectors/mysql/positions.h"
#include "connectors/mysql/snapshot.h"

namespace millrace::mysql_source {
namespace {

namespace fs = std::filesystem;

// A crash may leave the spools of XA transactions that no stored position refers to.
void remove_stray_spools(const fs::path& folder, const LogPosition& position) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const auto is_it = [&](const auto& kept) { return kept.second == entry.path().filename(); };
    if (std::ranges::none_of(position.prepared, is_it)) fs::remove(entry.path(), ignored);
  }
}

class BinlogReader final : public LogReader {
 public:
  BinlogReader(Link& link, const LogPosition& position)
      : link_(link),
        facts_(link.facts()),
        spool_(link.spool),
        decoder_(spool_, link.charsets, facts_),
        stream_(link, position),
        assembler_(stream_.start(), spool_, decoder_.needs()),
        position_(assembler_.position()) {
    remove_stray_spools(link.spool, position);
  }

  void follow(const FollowedTable& table) override { decoder_.follow(table); }
  void forget(TableId table) override { decoder_.forget(table); }
  void release(const TableSchema& table) override { decoder_.release(table.name); }
  // Rows that do not fit are reported as a need to copy again.
  bool fits(TableId /*table*/) const override { return true; }

  LogEvent next(Duration patience) override {
    if (!in_transaction_) return assemble(patience);
    if (std::optional<LogEvent> event = decoder_.next()) {
      // What MariaDB leaves out of an update may have changed all the same: a virtual column, or
      // one that a REPLACE has put back to its default.
      if (facts_.mariadb && event->after && event->after.has_absent()) event->must_reread = true;
      return *event;
    }
    in_transaction_ = false;
    position_ = assembler_.position();
    for (std::string& name : assembler_.take_settled())
      settled_.emplace(std::move(name), position_);
    return {LogEvent::Kind::kCommit};
  }

  void wake() override { stream_.wake(); }
  LogPosition position() const override { return position_; }
  UnixMillis commit_time() const override {
    const UnixMillis time = assembler_.transaction().start.commit_time;
    return time != 0 ? time - facts_.clock_ahead : 0;
  }

  bool is_visible() override {
    const TransactionStart& start = assembler_.transaction().start;
    if (facts_.mariadb || start.origin.empty()) return is_visible(assembler_.position());
    LogPosition only_it{.gtids = GtidSet()};
    only_it.gtids->add(start.origin, start.number, start.number);
    return is_visible(only_it);
  }

  bool is_seen_by(const std::string& snapshot) const override {
    return snapshot_saw(snapshot, assembler_.transaction().start, assembler_.position());
  }

  std::vector<TableId> admit(const std::vector<TablePtr>& tables, TaskControl& control) override {
    std::optional<LogPosition> end;
    std::vector<TableId> admitted;
    // A transaction that is half read has lost the rows of tables that were not followed.
    const bool may_open = !assembler_.in_transaction() && is_visible(position_);
    for (const TablePtr& table : tables) {
      Gate& gate = gates_[table->id];
      if (gate.copies != table->copies) {
        // The table's definition was read before now, so no older change may be applied to it.
        if (!end) end = log_end(*link_.catalog.take(), facts_);
        gate = {table->copies, *end};
        decoder_.expect(*table);
      }
      if (!may_open || !position_.covers(gate.opens_at)) continue;
      admitted.push_back(table->id);
      gates_.erase(table->id);
    }
    control.beat();
    return admitted;
  }

  // The server keeps its log by time, not for us.
  void acknowledge(const LogPosition& position) override {
    std::erase_if(settled_, [&](const auto& entry) {
      std::error_code ignored;
      if (position.covers(entry.second)) fs::remove(link_.spool / entry.first, ignored);
      return position.covers(entry.second);
    });
  }
  void keep_alive() override { link_.server.interrupter().check(); }

 private:
  struct Gate {
    std::vector<Copy> copies;  // that it was made for
    LogPosition opens_at;
  };

  LogEvent assemble(Duration patience) {
    // Gives the caller a look now and then, while a large transaction arrives.
    constexpr int kEventsMax = 10'000;
    for (int count = 0; count < kEventsMax; ++count) {
      const std::optional<std::string_view> event = stream_.read(patience);
      if (!event) break;
      if (take(*event)) return begin();
      if (assembler_.in_transaction() || assembler_.is_before_start()) continue;
      position_ = assembler_.position();
      patience = Duration::zero();
    }
    link_.server.interrupter().check();
    return {};
  }

  bool take(std::string_view event) {
    try {
      return assembler_.take(event);
    } catch (const Error& error) {
      if (error.reason() != Reason::kBadLog) throw;
      throw Error(Reason::kBadLog, "after {} of {}, {} {}", position_.offset, position_.file,
                  error.what(), kCopyAgainRemedy);
    }
  }

  LogEvent begin() {
    in_transaction_ = true;
    const Assembler::Transaction& transaction = assembler_.transaction();
    if (!transaction.lost.empty()) decoder_.lose_all(transaction.lost);
    for (const TableName& name : transaction.in_doubt) decoder_.doubt(name);
    if (!facts_.has_gtids || transaction.commits_prepared) {
      link_.barrier.note_delivered(transaction.start.commit_time);
    }
    return {LogEvent::Kind::kBegin};
  }

  bool is_visible(const LogPosition& through) {
    // There is no one to ask, so reads wait instead; see ReadBarrier.
    if (!facts_.has_gtids || (!facts_.mariadb && !through.gtids)) return true;
    if (visible_ && visible_->covers(through)) return true;
    visible_ = visible_position(*link_.catalog.take(), facts_);
    if (facts_.mariadb && !visible_->covers(through) && through.server != facts_.identity) {
      // Just after a failover, the position is still the old server's.
      return visible_->covers(log_end(*link_.catalog.take(), facts_));
    }
    return visible_->covers(through);
  }

  Link& link_;
  const ServerFacts facts_;
  Spool spool_;
  ChangeDecoder decoder_;
  BinlogStream stream_;
  Assembler assembler_;
  LogPosition position_;
  bool in_transaction_ = false;
  std::optional<LogPosition> visible_;
  std::map<TableId, Gate> gates_;
  std::map<std::string, LogPosition> settled_;  // spools that can go once this is stored
};

}  // namespace

std::unique_ptr<LogReader> open_log_reader(Link& link, const LogPosition& position) {
  return std::make_unique<BinlogReader>(link, position);
}

}  // namespace millrace::mysql_source
