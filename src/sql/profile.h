#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.h"

namespace millrace::sql {

// Where a SELECT spent its time. Each moment belongs to one stage.
class Profile {
 public:
  enum class Stage : std::uint8_t { kPreload, kLock, kAnalysis, kExecution };

  struct Entry {
    std::string_view stage;
    Duration time{};
    std::string detail;
  };
  using Entries = std::array<Entry, 4>;

  // Ends the stage before. One may be entered again.
  void enter(Stage stage);
  void stop();
  void set_detail(Stage stage, std::string detail);

  const Entries& entries() const { return entries_; }

 private:
  Entries entries_{{{"Preload External Metadata Time"},
                    {"Lock Table Time"},
                    {"Analysis Time"},
                    {"Execution Time"}}};
  std::optional<Stage> current_;
  Instant since_;
};

}  // namespace millrace::sql
