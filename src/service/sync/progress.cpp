#include "service/sync/progress.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace millrace::sync {
namespace {

constexpr Duration kRateSpan = std::chrono::seconds(5);
constexpr std::size_t kNameWidthMax = 24;
constexpr std::size_t kBarWidthMax = 40;
constexpr std::size_t kFiguresWidth = 52;
constexpr std::size_t kTableLinesMax = 12;

std::string time_span(std::int64_t seconds) {
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

// Never all of it while rows are still being copied, since the total is a guess.
double share_of(const TableStatus& table) {
  if (table.state == "LIVE" || table.state == "CATCHING_UP") return 1;
  const auto total = static_cast<double>(std::max<std::int64_t>(table.rows_estimated, 1));
  return std::min(static_cast<double>(table.rows_copied) / total, 0.99);
}

std::string fitted(std::string name, std::size_t width) {
  if (count_characters(name) > width) {
    while (count_characters(name) >= width || !is_utf8(name)) name.pop_back();
    name += '~';
  }
  return name.append(width - count_characters(name), ' ');
}

}  // namespace

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

void Progress::Rate::add(std::int64_t count, Instant now) {
  // A new copy starts from nothing, and the wait for a table's turn is no part of its rate.
  if (!counts_.empty() && (count < counts_.back().second || count == 0)) counts_.clear();
  counts_.emplace_back(now, count);
  while (counts_.size() > 2 && now - counts_[1].first >= kRateSpan) counts_.pop_front();
}

std::int64_t Progress::Rate::per_second() const {
  if (counts_.size() < 2 || counts_.back().first == counts_.front().first) return 0;
  const auto gained = static_cast<double>(counts_.back().second - counts_.front().second);
  return static_cast<std::int64_t>(gained /
                                   to_seconds(counts_.back().first - counts_.front().first));
}

std::string Progress::bar(double share, std::size_t width) const {
  const auto full = static_cast<std::size_t>(share * static_cast<double>(width));
  const std::string_view done = utf8_ ? "█" : "#";
  const std::string_view left = utf8_ ? "░" : "-";
  std::string text;
  for (std::size_t i = 0; i < width; ++i) text += i < full ? done : left;
  return text;
}

std::string Progress::table_line(const TableStatus& table,
                                 const std::optional<Layout>& layout) const {
  const std::string name = layout ? fitted(table.name, layout->name_width) : table.name + ':';
  if (!table.is_loading() && table.state != "LIVE") return name + ' ' + table.state;
  const double share = share_of(table);
  const int percent = static_cast<int>(share * 100);
  const std::string rows = counted(table.rows_copied, "row");
  std::string rate;
  std::string rest = table.state;
  if (table.state == "COPYING" && table.rows_copied > 0) {
    rate = with_commas(tables_.at(table.name).rate.per_second()) + "/s";
    if (table.eta_seconds) rest = time_span(*table.eta_seconds) + " left";
  }
  if (layout) {
    return fmt::format("{} {} {:3}% {:>16} {:>11}  {}", name, bar(share, layout->bar_width),
                       percent, rows, rate, rest);
  }
  if (rate.empty()) return fmt::format("{} {}, {}", name, rest, rows);
  return fmt::format("{} {}%, {}, {}, {}", name, percent, rows, rate, rest);
}

std::string Progress::job_line(const Status& status, Instant now) {
  const auto loading = std::ranges::count_if(status.tables, &TableStatus::is_loading);
  const auto live = std::ranges::count(status.tables, "LIVE", &TableStatus::state);
  // The copy's rows are no part of the rate of changes.
  if (loading > 0) {
    rows_when_live_.reset();
  } else if (!rows_when_live_) {
    rows_when_live_ = status.rows;
    rate_ = {};
  }
  rate_.add(status.rows, now);
  const std::string lag = status.lag_seconds ? time_span(*status.lag_seconds) : "unknown";
  if (status.health == "RETRYING") return "Trying again; lag " + lag;
  if (loading > 0) {
    return fmt::format("Copying: {} of {} done, {} rows/s", with_commas(live),
                       counted(live + loading, "table"), with_commas(rate_.per_second()));
  }
  return fmt::format("Live: {}, lag {}, {}, {}/s", counted(live, "table"), lag,
                     counted(status.rows - *rows_when_live_, "change"),
                     with_commas(rate_.per_second()));
}

Frame Progress::next(const Status& status, Instant now, std::optional<ScreenSize> size) {
  std::optional<Layout> layout;
  if (size) {
    std::size_t width = 1;
    for (const TableStatus& table : status.tables) {
      width = std::clamp(count_characters(table.name), width, kNameWidthMax);
    }
    const std::size_t room = size->columns - std::min(size->columns, width + kFiguresWidth);
    layout = {width, std::min(room, kBarWidthMax)};
  }
  Frame frame;
  std::vector<const TableStatus*> loading;
  for (const TableStatus& table : status.tables) {
    Seen& seen = tables_[table.name];
    const bool changed = std::exchange(seen.state, table.state) != table.state;
    if (table.is_loading()) {
      seen.rate.add(table.rows_copied, now);
      loading.push_back(&table);
    } else if (changed) {
      frame.events.push_back(table_line(table, layout));
      if (!table.note.empty()) frame.events.push_back("  " + table.note);
    }
  }
  const std::string& message = status.health == "RETRYING" ? status.error : status.waiting_for;
  if (std::exchange(last_message_, message) != message && !message.empty()) {
    frame.events.push_back(message);
  }

  std::ranges::stable_partition(loading, [](const auto* table) { return table->rows_copied > 0; });
  const std::size_t room = size ? std::max<std::size_t>(size->rows, 2) - 2 : kTableLinesMax;
  loading.resize(std::min({loading.size(), room, kTableLinesMax}));
  for (const TableStatus* table : loading) frame.current.push_back(table_line(*table, layout));
  frame.current.push_back(job_line(status, now));
  return frame;
}

}  // namespace millrace::sync
