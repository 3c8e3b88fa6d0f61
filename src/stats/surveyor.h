#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "stats/tally.h"

namespace millrace::stats {

// Reads from an embedded database what its tally lacks, on a connection of its own that is opened
// only if there is such a thing. Throws if the file cannot be read, or once `stop` is requested.
class Surveyor {
 public:
  Surveyor(Tally& tally, std::stop_token stop) : tally_(tally), stop_(std::move(stop)) {}
  Surveyor(const Surveyor&) = delete;
  Surveyor& operator=(const Surveyor&) = delete;
  ~Surveyor();

  // Finds the tables, their layouts and their counts.
  void count_tables();
  // Reads chunks again, each in a snapshot of its own, until `deadline`. True if it read any.
  bool survey_chunks(Instant deadline);

 private:
  sqlite::Connection& file();
  void list_tables();
  void load_layout(const std::string& name);
  void count(const std::string& name);
  bool survey(const std::string& name);

  Tally& tally_;
  std::stop_token stop_;
  std::optional<sqlite::Connection> file_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace millrace::stats
