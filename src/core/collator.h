#pragma once

#include <string>
#include <vector>

namespace millrace {

// Says which texts a source takes for equal in one column.
class Collator {
 public:
  virtual ~Collator() = default;

  // Whether texts of printable ASCII are equal only if they differ by no more than letter case and
  // trailing spaces.
  virtual bool keeps_ascii_apart() const = 0;
  // A weight for each. Equal texts have the same; others rarely do. Asks the source.
  virtual std::vector<std::string> weigh(const std::vector<std::string>& texts) = 0;
};

}  // namespace millrace
