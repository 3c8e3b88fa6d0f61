#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace millrace::postgres {

// Which transactions a read sees, from the text of pg_current_snapshot().
class Snapshot {
 public:
  explicit Snapshot(std::string_view text);

  // For a transaction that has committed. The log gives only the low 32 bits of its id.
  bool sees(std::uint32_t xid) const;

 private:
  std::uint32_t first_unseen_ = 0;
  std::vector<std::uint32_t> running_;
};

}  // namespace millrace::postgres
