#pragma once

#include <functional>
#include <optional>

#include "connectors/iceberg/destination/sheet_rows.h"
#include "core/destination.h"

namespace millrace::iceberg::destination {

// Its commit makes the changes durable in the staging file. The Publisher takes them from there.
class Transaction final : public DestinationTransaction {
 public:
  Transaction(Staging& staging, std::function<void()> while_waiting)
      : staging_(staging), while_waiting_(std::move(while_waiting)) {}

  void create_table(const FollowedTable& table, ExistingTables existing) override;
  void create_shadow(const FollowedTable& table) override;
  void swap_in_shadow(const FollowedTable& table) override;
  void drop_shadow(const FollowedTable& table) override;
  bool alter_table(const FollowedTable& before, const FollowedTable& after,
                   const std::vector<ColumnOrigin>& origins) override;
  KeptColumns erase_columns(const FollowedTable& table,
                            const std::vector<std::string>& names) override;
  void forget_table(const FollowedTable& table) override;

  void truncate(const FollowedTable& table) override;
  bool remove_within(const FollowedTable& table, const std::vector<Bound>& bounds) override;
  void upsert(const FollowedTable& table, const RowSelection& rows) override;
  void remove(const FollowedTable& table, const RowSelection& rows) override;
  void update(const FollowedTable& table, RowView before, RowView after) override;
  void patch(const FollowedTable& table, const RowSelection& rows) override;
  bool contains(const FollowedTable& table, RowView row) override;
  void find_rows(const FollowedTable& table, RowView pattern,
                 const std::function<void(const RowBatch&)>& take) override;

  void begin_audit(const FollowedTable& table) override;
  void audit_rows(const FollowedTable& table, const RowSelection& rows) override;
  Verdict finish_audit(const FollowedTable& table) override;
  void abandon_audit(const FollowedTable& table) override;

  std::map<TableId, std::string> take_notes() override { return {}; }
  void store_table(const FollowedTable& table) override;
  void store_position(const LogPosition& position, std::int64_t next_id) override;
  void raise_watermark(const LogPosition& watermark) override;
  void forget_watermark() override;
  std::int64_t commit() override;

 private:
  // It is taken at first need, so that a chunk can write its file while another has the turn.
  Turn& turn();
  Target& target_of(const FollowedTable& table);
  SheetRows rows_of(const FollowedTable& table);
  // Runs `write` on the table's rows or its shadow, and then on what an audit expects.
  void write_to(const FollowedTable& table, const std::function<void(SheetRows&)>& write);

  Staging& staging_;
  std::function<void()> while_waiting_;
  std::optional<Turn> turn_;
};

// The table is no longer the job's, once what is staged has been published.
void give_up(Turn& turn, Target& target);

}  // namespace millrace::iceberg::destination
