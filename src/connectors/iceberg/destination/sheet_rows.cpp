#include "connectors/iceberg/destination/sheet_rows.h"

#include <algorithm>
#include <map>

#include "connectors/iceberg/scan.h"

namespace millrace::iceberg::destination {
namespace {

// Fewer rows than this wait in the staging file for others to share a data file with.
constexpr std::size_t kRowsOfOwnFile = 4000;
constexpr std::size_t kPageRows = 2048;
constexpr std::size_t kPendingPageBytes = std::size_t{4} << 20U;

bool can_have_files(const Target& target, const Sheet& sheet) {
  return !sheet.stays_local && !target.uuid.empty();
}

}  // namespace

SheetRows::SheetRows(Turn& turn, const Target& target, const Sheet& sheet)
    : turn_(turn),
      target_(target),
      sheet_(sheet),
      codec_(sheet, target.name),
      index_(turn, sheet.id) {}

bool SheetRows::deserve_a_file(const Target& target, const Sheet& sheet, const RowSelection& rows) {
  const bool is_heavy =
      rows.indexes.size() == rows.rows.size() && rows.rows.memory_bytes() >= kPendingPageBytes;
  return can_have_files(target, sheet) && (rows.indexes.size() >= kRowsOfOwnFile || is_heavy);
}

std::pair<std::int64_t, std::int64_t> SheetRows::numbers_of(const RowKey& key) const {
  return is_bag() ? std::pair(INT64_MIN, INT64_MAX) : std::pair(key.number, key.number);
}

void SheetRows::upsert(const RowSelection& rows) {
  if (!deserve_a_file(target_, sheet_, rows)) {
    for (const std::uint32_t index : rows.indexes) upsert(rows.rows[index]);
    return;
  }
  FileMaker maker(turn_.site(), target_.name, sheet_);
  maker.append(rows.rows, rows.indexes);
  add_file(std::move(maker).finish());
}

void SheetRows::upsert(RowView row) {
  codec_.check(row);
  key_ = codec_.key_of(row);
  const ValueView prefix = ValueView::bytes(key_.prefix);
  if (is_bag()) {
    key_.number = 1 + turn_.number("SELECT max(number) FROM pending WHERE sheet = ? AND prefix = ?",
                                   sheet_.id, prefix);
  } else if (!sheet_.stays_local) {
    doom_all(key_.prefix, key_.number, key_.number);
  }
  turn_
      .sql("INSERT INTO pending VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET row = excluded.row",
           sheet_.id, prefix, key_.number, ValueView::bytes(codec_.encode(row)))
      .run();
}

void SheetRows::doom_all(const std::string& prefix, std::int64_t first, std::int64_t last) {
  while (const std::optional<Run> run = index_.take(prefix, first, last)) {
    index_.doom(*run);
    if (run->first == first) return;
  }
}

void SheetRows::add_file(NewFile made) {
  const std::int64_t id = store_file(turn_, sheet_, made.file);
  const bool has_pending = turn_.number("SELECT 1 FROM pending WHERE sheet = ?", sheet_.id) != 0;
  for (Run& run : made.runs) {
    run.file = id;
    if (is_bag()) {
      run.first = bag_number(id, run.first);
      run.last = bag_number(id, run.last);
    } else {
      doom_all(run.prefix, run.first, run.last);
    }
    if (has_pending && !is_bag()) {
      turn_
          .sql("DELETE FROM pending WHERE sheet = ? AND prefix = ? AND number BETWEEN ? AND ?",
               sheet_.id, ValueView::bytes(run.prefix), run.first, run.last)
          .run();
    }
    index_.add(run);
  }
}

// One at most.
bool SheetRows::remove_pending(const std::string& prefix, std::int64_t first, std::int64_t last) {
  const std::int64_t found = turn_.number(
      "SELECT rowid FROM pending WHERE sheet = ? AND prefix = ? AND number BETWEEN ? AND ?",
      sheet_.id, ValueView::bytes(prefix), first, last);
  if (found != 0) turn_.sql("DELETE FROM pending WHERE rowid = ?", found).run();
  return found != 0;
}

bool SheetRows::remove(RowView row) {
  if (!codec_.find_key(row, key_)) return false;
  const auto [first, last] = numbers_of(key_);
  if (remove_pending(key_.prefix, first, last)) return true;
  const std::optional<Run> run = index_.find(key_.prefix, first, last);
  if (run) doom_all(key_.prefix, run->last, run->last);
  return run.has_value();
}

void SheetRows::remove_at(const RowBatch& rows, std::size_t index, const Origin& origin) {
  key_ = codec_.key_of(rows[index]);
  if (is_bag()) key_.number = bag_number(origin.file, origin.positions.at(index));
  if (origin.file == 0) {
    remove_pending(key_.prefix, key_.number, key_.number);
  } else {
    doom_all(key_.prefix, key_.number, key_.number);
  }
}

void SheetRows::clear() {
  for (const char* statement :
       {"DELETE FROM pending WHERE sheet = ?", "DELETE FROM runs WHERE sheet = ?",
        "DELETE FROM doomed WHERE sheet = ?",
        "DELETE FROM dead WHERE file IN (SELECT id FROM files WHERE sheet = ?)",
        "DELETE FROM files WHERE sheet = ?"}) {
    turn_.sql(statement, sheet_.id).run();
  }
}

bool SheetRows::contains(RowView row) {
  if (!codec_.find_key(row, key_)) return false;
  const auto [first, last] = numbers_of(key_);
  return index_.find(key_.prefix, first, last) ||
         turn_.number(
             "SELECT 1 FROM pending WHERE sheet = ? AND prefix = ? AND number BETWEEN ? AND ?",
             sheet_.id, ValueView::bytes(key_.prefix), first, last) != 0;
}

bool SheetRows::is_empty() {
  return turn_.number(
             "SELECT 1 FROM pending WHERE sheet = ?1 UNION ALL SELECT 1 FROM runs WHERE sheet = ?1",
             sheet_.id) == 0;
}

std::int64_t SheetRows::pending_count() {
  return turn_.number("SELECT count(*) FROM pending WHERE sheet = ?", sheet_.id);
}

void SheetRows::fetch(const RowSelection& keys,
                      const std::function<void(std::uint32_t, RowView)>& take) {
  std::map<std::int64_t, std::map<std::int64_t, std::uint32_t>> in_files;  // by file and position
  RowBatch stored(sheet_.schema.fields.size());
  for (const std::uint32_t index : keys.indexes) {
    if (!codec_.find_key(keys.rows[index], key_)) continue;
    const auto [first, last] = numbers_of(key_);
    sqlite::Statement& pending = turn_.sql(
        "SELECT row FROM pending WHERE sheet = ? AND prefix = ? AND number BETWEEN ? AND ?",
        sheet_.id, ValueView::bytes(key_.prefix), first, last);
    if (pending.step()) {
      stored.clear();
      codec_.decode(pending.column(0).as_string(), stored);
      pending.reset();
      take(index, stored[0]);
    } else if (const std::optional<Run> run = index_.find(key_.prefix, first, last)) {
      in_files[run->file][run->position] = index;
    }
  }
  for (const auto& entry : in_files) {
    const DataFile file = find_file(turn_, entry.first);
    std::vector<bool> wanted(file.rows);
    for (const auto& [position, index] : entry.second) wanted.at(position) = true;
    scan_file(file, wanted, [&](const RowBatch& rows, const Origin& origin) {
      for (std::size_t row = 0; row < rows.size(); ++row)
        take(entry.second.at(origin.positions[row]), rows[row]);
    });
  }
}

void SheetRows::scan_file(const DataFile& file, const std::vector<bool>& wanted,
                          const TakeRows& take) {
  Site& site = turn_.site();
  const Site::Files files = site.files_of(target_.name);
  lake::duck::Session session("", site.patience());
  DataFileRows reader(
      session, *files.storage, {.facts = {file.rows}}, file.place, sheet_.schema.fields,
      files.name_mapping, site.patience(),
      [&](std::int64_t position) { return position < file.rows && wanted[position]; });
  for (RowBatch rows; reader.next(rows); turn_.still_working())
    take(rows, {file.id, reader.positions()});
}

// In the order of their keys, a page at a time, so that no statement is open while `take` writes.
void SheetRows::scan_pending(const TakeRows& take) {
  const std::int64_t newest = turn_.number("SELECT max(rowid) FROM pending");
  RowBatch rows(sheet_.schema.fields.size());
  std::vector<std::int64_t> numbers;
  for (std::optional<RowKey> reached;; rows.clear(), numbers.clear()) {
    const RowKey after = reached.value_or(RowKey());
    // Text sorts before every blob.
    sqlite::Statement& page = turn_.sql(
        "SELECT prefix, number, row FROM pending WHERE sheet = ? AND (prefix, number) > (?, ?) AND "
        "+rowid <= ? ORDER BY prefix, number",
        sheet_.id, reached ? ValueView::bytes(after.prefix) : ValueView::text(""), after.number,
        newest);
    while (rows.size() < kPageRows && rows.memory_bytes() < kPendingPageBytes && page.step()) {
      reached = {page.text(0), numbers.emplace_back(page.integer(1))};
      codec_.decode(page.column(2).as_string(), rows);
    }
    page.reset();
    if (rows.empty()) return;
    take(rows, {0, numbers});
    turn_.still_working();
  }
}

void SheetRows::scan(const TakeRows& take) {
  const std::vector<DataFile> files = list_files(turn_, sheet_);
  scan_pending(take);
  for (const DataFile& file : files) {
    if (file.dead < file.rows) scan_file(file, index_.liveness(file.id, file.rows), take);
  }
}

void SheetRows::add_in_bulk(
    const std::function<void(const std::function<void(const RowBatch&)>&)>& produce) {
  std::optional<FileMaker> maker;
  const auto finish = [&] {
    if (maker) add_file(std::move(*maker).finish());
    maker.reset();
  };
  produce([&](const RowBatch& rows) {
    const std::vector<std::uint32_t> all = rows.indexes();
    if (!can_have_files(target_, sheet_)) return upsert({rows, all});
    if (!maker) maker.emplace(turn_.site(), target_.name, sheet_);
    maker->append(rows, all);
    if (maker->is_full()) finish();
  });
  finish();
}

void SheetRows::flush() {
  add_in_bulk([&](const auto& add) {
    scan_pending([&](const RowBatch& rows, const Origin& /*origin*/) { add(rows); });
    turn_.sql("DELETE FROM pending WHERE sheet = ?", sheet_.id).run();
  });
}

void SheetRows::rewrite(const std::vector<DataFile>& files) {
  add_in_bulk([&](const auto& add) {
    for (const DataFile& file : files) {
      scan_file(file, index_.liveness(file.id, file.rows),
                [&](const RowBatch& rows, const Origin& origin) {
                  for (std::size_t row = 0; is_bag() && row < rows.size(); ++row)
                    remove_at(rows, row, origin);
                  add(rows);
                });
    }
  });
}

}  // namespace millrace::iceberg::destination
