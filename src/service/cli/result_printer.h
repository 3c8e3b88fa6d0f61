#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::cli {

enum class OutputFormat : std::uint8_t { kTable, kTsv, kJson };

struct Heading {
  enum class Kind : std::uint8_t { kText, kNumber, kBinary };
  std::string name;
  Kind kind = Kind::kText;
};

// Nothing stands for NULL.
using Cell = std::optional<std::string_view>;

// Prints one result. A table waits for `finish`, to know its widths; the others print as they go.
class ResultPrinter {
 public:
  virtual ~ResultPrinter() = default;
  virtual void row(std::span<const Cell> cells) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<ResultPrinter> make_printer(OutputFormat format, std::vector<Heading> headings,
                                            std::ostream& out);

}  // namespace millrace::cli
