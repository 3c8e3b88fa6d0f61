#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "service/sync/screen.h"
#include "service/sync/status.h"

namespace millrace::sync {

// "1,234,567"
std::string with_commas(std::int64_t number);

// Turns one status after another into frames. It has no clock and does no I/O.
//
// A table has a current line while it is copied, and an event when that ends. The last current line
// is about the whole job.
class Progress {
 public:
  explicit Progress(bool utf8) : utf8_(utf8) {}

  // Without a size, the lines are plain: no bars, and no padding.
  Frame next(const Status& status, Instant now, std::optional<ScreenSize> size);

 private:
  // A count's rate over the last few seconds.
  class Rate {
   public:
    void add(std::int64_t count, Instant now);
    std::int64_t per_second() const;

   private:
    std::deque<std::pair<Instant, std::int64_t>> counts_;
  };
  struct Seen {
    std::string state;
    Rate rate;
  };
  struct Layout {
    std::size_t name_width = 0;
    std::size_t bar_width = 0;
  };

  std::string table_line(const TableStatus& table, const std::optional<Layout>& layout) const;
  std::string bar(double share, std::size_t width) const;
  std::string job_line(const Status& status, Instant now);

  bool utf8_;
  std::map<std::string, Seen> tables_;
  std::string last_message_;
  Rate rate_;
  std::optional<std::int64_t> rows_when_live_;
};

}  // namespace millrace::sync
