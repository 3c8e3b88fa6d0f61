#include "sql/profile.h"

#include <utility>

namespace millrace::sql {

void Profile::enter(Stage stage) {
  stop();
  current_ = stage;
}

void Profile::stop() {
  const Instant began = std::exchange(since_, std::chrono::steady_clock::now());
  if (current_) entries_.at(static_cast<std::size_t>(*current_)).time += since_ - began;
  current_.reset();
}

void Profile::set_detail(Stage stage, std::string detail) {
  entries_.at(static_cast<std::size_t>(stage)).detail = std::move(detail);
}

}  // namespace millrace::sql
