#include "replication/spellings.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "platform/sqlite.h"

namespace millrace {
namespace {

constexpr std::int64_t kTextsPerWeighing = 250;

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

sqlite::Connection make_spelling_file() {
  sqlite::Connection file("", sqlite::Connection::Mode::kCreate);
  file.execute(R"(
      PRAGMA journal_mode = OFF;
      CREATE TABLE spelling (text TEXT PRIMARY KEY, weight TEXT) WITHOUT ROWID;
      CREATE INDEX by_weight ON spelling (weight);
      BEGIN)");
  return file;
}

}  // namespace

class Spellings::List {
 public:
  // Plain texts are those that the destination matches among themselves. Only a search for a text
  // that is not plain needs them in the list.
  enum class Reach : std::uint8_t { kNone, kAllButPlain, kAll };

  List(const FollowedTable& table, Column column, std::unique_ptr<Collator> collator)
      : column_(std::move(column)),
        revision_(table.revision),
        verdict_(table.verdict_request),
        collator_(std::move(collator)),
        keeps_ascii_apart_(collator_ && collator_->keeps_ascii_apart()) {}

  // A schema change and a repair write values that nobody notes.
  bool is_current(const FollowedTable& table, const Column& column) const {
    return column_ == column && revision_ == table.revision && verdict_ == table.verdict_request;
  }

  // True if the copy's rows must all be added before a search for this text.
  bool widen_for(std::string_view text) {
    const Reach wanted = is_plain(text) ? Reach::kAllButPlain : Reach::kAll;
    if (!collator_ || wanted <= reach_) return false;
    reach_ = wanted;
    return true;
  }

  void add(ValueView value) {
    if (reach_ == Reach::kNone || value.kind() != ValueKind::kText) return;
    if (reach_ == Reach::kAllButPlain && is_plain(value.as_string())) return;
    if (!file_) {
      file_ = make_spelling_file();
      insert_ = file_->prepare("INSERT OR IGNORE INTO spelling (text) VALUES (?)");
    }
    insert_->with(value).run();
  }

  std::vector<std::string> others(std::string_view text, const std::function<void()>& working) {
    std::vector<std::string> found;
    if (!file_) return found;
    while (weigh_some()) working();
    const std::string weight = collator_->weigh({std::string(text)}).front();
    auto equal = file_->prepare("SELECT text FROM spelling WHERE weight = ? AND text <> ?");
    for (equal.with(weight, text); equal.step();) found.push_back(equal.text(0));
    return found;
  }

 private:
  bool is_plain(std::string_view text) const {
    return keeps_ascii_apart_ && is_printable_ascii(text);
  }

  bool weigh_some() {
    std::vector<std::string> texts;
    auto unweighed = file_->prepare("SELECT text FROM spelling WHERE weight IS NULL LIMIT ?");
    for (unweighed.with(kTextsPerWeighing); unweighed.step();) texts.push_back(unweighed.text(0));
    if (texts.empty()) return false;
    const std::vector<std::string> weights = collator_->weigh(texts);
    auto store = file_->prepare("UPDATE spelling SET weight = ? WHERE text = ?");
    for (std::size_t i = 0; i < texts.size(); ++i) store.with(weights[i], texts[i]).run();
    return true;
  }

  Column column_;
  std::int64_t revision_;
  std::int64_t verdict_;
  std::unique_ptr<Collator> collator_;  // null if there are no other spellings
  bool keeps_ascii_apart_;
  Reach reach_ = Reach::kNone;
  std::optional<sqlite::Connection> file_;  // once there is a text to list
  std::optional<sqlite::Statement> insert_;
};

Spellings::Spellings(Source& source, Replica& replica, std::function<void()> still_working)
    : source_(source), replica_(replica), still_working_(std::move(still_working)) {}

Spellings::~Spellings() = default;

Spellings::List& Spellings::list_for(const FollowedTable& table, const Column& column) {
  auto& lists = lists_[table.id];
  if (const auto found = lists.find(column.name);
      found != lists.end() && found->second->is_current(table, column)) {
    return *found->second;
  }
  auto list = std::make_unique<List>(table, column, source_.open_collator(column));
  return *(lists[column.name] = std::move(list));
}

std::vector<std::string> Spellings::others(const FollowedTable& table, std::size_t column,
                                           std::string_view text) {
  List& list = list_for(table, table.schema.columns[column]);
  if (list.widen_for(text)) {
    RowBatch any(table.schema.columns.size());
    for (std::size_t i = 0; i < any.width(); ++i) any.append(ValueView::absent());
    replica_.flush(table).find_rows(table, any[0], [&](const RowBatch& rows) {
      for (std::size_t row = 0; row < rows.size(); ++row) list.add(rows.at(row, column));
      still_working_();
    });
  }
  return list.others(text, still_working_);
}

RowBatch Spellings::respell(const FollowedTable& table, RowView pattern) {
  RowBatch patterns(pattern.width());
  patterns.append_row(pattern);
  for (std::size_t column = 0; column < pattern.width(); ++column) {
    if (pattern[column].kind() != ValueKind::kText) continue;
    const RowBatch so_far = patterns;
    for (const std::string& other : others(table, column, pattern[column].as_string())) {
      for (std::size_t cell = 0; cell < so_far.size() * so_far.width(); ++cell) {
        const std::size_t place = cell % so_far.width();
        patterns.append(place == column ? ValueView::text(other)
                                        : so_far.at(cell / so_far.width(), place));
      }
    }
  }
  return patterns;
}

void Spellings::note(const FollowedTable& table, RowView row) {
  const auto lists = lists_.find(table.id);
  if (lists == lists_.end()) return;
  for (const auto& [name, list] : lists->second) {
    if (const auto column = table.schema.find_column(name)) list->add(row[*column]);
  }
}

void Spellings::note(const FollowedTable& table, const RowBatch& rows) {
  if (!lists_.contains(table.id)) return;
  const std::lock_guard lock(chunk_mutex_);
  for (std::size_t row = 0; row < rows.size(); ++row) note(table, rows[row]);
}

}  // namespace millrace
