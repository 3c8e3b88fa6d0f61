#include "sql/spool.h"

#include <sqlite3.h>

#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/sqlite_types.h"
#include "sql/impatience.h"

namespace millrace::sql {
namespace {

// Few, because a search for EXISTS wants only the first.
constexpr std::size_t kSpoolBatchRows = 16;
constexpr std::size_t kSpoolBatchBytes = std::size_t{64} << 10U;

// Nothing is ever committed, so nothing needs a journal.
sqlite::Connection open_scratch_file(const std::string& table) {
  sqlite::Connection file("", sqlite::Connection::Mode::kCreate);
  file.execute("PRAGMA journal_mode = OFF; PRAGMA cache_size = -4096; BEGIN; CREATE TABLE " +
               table);
  return file;
}

std::string spool_definition(const Spool::Layout& layout) {
  std::vector<std::string> columns;
  columns.reserve(layout.kinds.size());
  for (std::size_t i = 0; i < layout.kinds.size(); ++i) columns.push_back(fmt::format("c{}", i));
  // With numeric affinity, the text '05' is filed under 5, which it equals in some comparisons.
  for (std::size_t i = 0; i < layout.key.size(); ++i) {
    columns.push_back(fmt::format("k{} NUMERIC COLLATE {}", i, quote(layout.key[i].collation)));
  }
  return "spool (" + join(columns) + ')';
}

class SpoolCursor final : public RowCursor {
 public:
  SpoolCursor(sqlite::Statement& search, std::size_t width) : search_(&search), width_(width) {}

  bool next(RowBatch& rows) override {
    rows.reset(width_);
    while (more_ && rows.size() < kSpoolBatchRows && rows.memory_bytes() < kSpoolBatchBytes) {
      more_ = search_->step();
      for (int i = 0; more_ && std::cmp_less(i, width_); ++i) rows.append(search_->column(i));
    }
    return !rows.empty();
  }

 private:
  sqlite::Statement* search_;
  std::size_t width_;
  bool more_ = true;
};

}  // namespace

Spool::Spool(Layout layout, RowCursor& source, Patience patience)
    : layout_(std::move(layout)),
      patience_(std::move(patience)),
      file_(open_scratch_file(spool_definition(layout_))) {
  end_when_run_out(file_, patience_);
  fill(source);
  std::vector<std::string> indexed;
  indexed.reserve(layout_.key.size() + 1);
  for (std::size_t i = 0; i < layout_.key.size(); ++i) indexed.push_back(fmt::format("k{}", i));
  if (layout_.ranged) indexed.push_back(fmt::format("c{}", *layout_.ranged));
  if (!indexed.empty()) file_.execute("CREATE INDEX spool_key ON spool (" + join(indexed) + ')');
  if (layout_.ranged && layout_.kinds[*layout_.ranged] == TypeKind::kDecimal) {
    has_long_decimals_ =
        file_.query_integer(fmt::format("SELECT 1 FROM spool WHERE typeof(c{}) = 'text' LIMIT 1",
                                        *layout_.ranged)) != 0;
  }
}

void Spool::fill(RowCursor& source) {
  const std::size_t width = layout_.kinds.size();
  std::vector<std::string> marks(width, "?");
  for (const KeyPart& part : layout_.key) marks.push_back(fmt::format("?{}", part.place + 1));
  sqlite::Statement insert = file_.prepare("INSERT INTO spool VALUES (" + join(marks) + ')');
  for (RowBatch rows(width); source.next(rows);) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t i = 0; i < width; ++i) {
        insert.bind(static_cast<int>(i) + 1,
                    sqlite::stored_value(layout_.kinds[i], rows.at(row, i)));
      }
      insert.run();
    }
  }
}

std::string Spool::condition_for(const Search& search) {
  parameters_.clear();
  const auto mark = [&](const Value& value) {
    parameters_.push_back(value);
    return fmt::format("?{}", parameters_.size());
  };
  // Compared with a text column, a double may be printed first, and lose digits.
  const auto marks = [&](const Value& value) {
    std::string own = mark(value);
    return value.view().kind() == ValueKind::kReal ? fmt::format("{0}, CAST({0} AS TEXT)", own)
                                                   : own;
  };
  std::string condition = "1";
  for (std::size_t i = 0; i < search.key.size(); ++i) {
    const std::string list = join_each(*search.key[i], ", ", marks);
    condition += fmt::format(" AND k{} {}", i, list.empty() ? "IS NULL" : "IN (" + list + ')');
  }
  if (!layout_.ranged) return condition;
  const std::string ranged = fmt::format(" AND c{} ", *layout_.ranged);
  if (search.at_least) condition += ranged + ">= " + mark(*search.at_least);
  // Such a decimal sorts last here, but as a number if it is compared with a numeric column.
  if (search.at_most && !has_long_decimals_) condition += ranged + "<= " + mark(*search.at_most);
  return condition;
}

std::unique_ptr<RowCursor> Spool::find(const Search& search) {
  if (search_) search_->reset();
  std::string condition = condition_for(search);
  if (!search_ || condition != condition_) {
    search_ = file_.prepare("SELECT * FROM spool WHERE " + condition);
    condition_ = std::move(condition);
  }
  for (int i = 0; i < std::ssize(parameters_); ++i) search_->bind(i + 1, parameters_[i].view());
  return std::make_unique<SpoolCursor>(*search_, layout_.kinds.size());
}

RowNumbering::RowNumbering()
    : file_(open_scratch_file("numbers (content BLOB UNIQUE)")),
      find_(file_.prepare("SELECT rowid FROM numbers WHERE content = ?")),
      add_(file_.prepare("INSERT INTO numbers VALUES (?)")) {}

std::int64_t RowNumbering::number_of(RowView row) {
  std::string content;
  for (std::size_t i = 0; i < row.width(); ++i) {
    const ValueView value = row[i];
    content += fmt::format("{} {} {}:", static_cast<int>(value.kind()), value.as_integer(),
                           value.as_string().size());
    content += value.as_string();
  }
  if (!find_.with(ValueView::bytes(content)).step()) {
    add_.with(ValueView::bytes(content)).run();
    return sqlite3_last_insert_rowid(file_.handle());
  }
  const std::int64_t number = find_.integer(0);
  find_.reset();
  return number;
}

}  // namespace millrace::sql
