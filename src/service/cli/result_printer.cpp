#include "service/cli/result_printer.h"

#include <algorithm>
#include <ostream>
#include <utility>

#include "core/text.h"

namespace millrace::cli {
namespace {

std::string cell_text(const Cell& cell, const Heading& heading, bool escape_backslash) {
  if (!cell) return "NULL";
  if (heading.kind == Heading::Kind::kBinary) return "0x" + to_hex(*cell);
  return on_one_line(*cell, escape_backslash);
}

class TablePrinter final : public ResultPrinter {
 public:
  TablePrinter(std::vector<Heading> headings, std::ostream& out)
      : headings_(std::move(headings)), out_(&out), widths_(headings_.size()) {
    for (const Heading& heading : headings_) keep(on_one_line(heading.name));
  }

  void row(std::span<const Cell> cells) override {
    for (std::size_t i = 0; i < cells.size(); ++i) keep(cell_text(cells[i], headings_[i], false));
  }

  void finish() override {
    const auto dashes = [](std::size_t width) { return std::string(width + 2, '-'); };
    const std::string rule = '+' + join_each(widths_, "+", dashes) + "+\n";
    const std::size_t rows = texts_.size() / widths_.size();
    *out_ << rule;
    for (std::size_t row = 0; row < rows; ++row) {
      print_row(row);
      if (row == 0 || row + 1 == rows) *out_ << rule;
    }
  }

 private:
  void keep(std::string text) {
    std::size_t& width = widths_[texts_.size() % widths_.size()];
    width = std::max(width, count_characters(text));
    texts_.push_back(std::move(text));
  }

  void print_row(std::size_t row) {
    for (std::size_t i = 0; i < widths_.size(); ++i) {
      const std::string& text = texts_[row * widths_.size() + i];
      const std::string padding(widths_[i] - count_characters(text), ' ');
      const bool to_the_right = row > 0 && headings_[i].kind == Heading::Kind::kNumber;
      *out_ << "| " << (to_the_right ? padding + text : text + padding) << ' ';
    }
    *out_ << "|\n";
  }

  std::vector<Heading> headings_;
  std::ostream* out_;
  std::vector<std::size_t> widths_;
  std::vector<std::string> texts_;  // row after row, the headings first
};

class TsvPrinter final : public ResultPrinter {
 public:
  TsvPrinter(std::vector<Heading> headings, std::ostream& out)
      : headings_(std::move(headings)), out_(&out) {
    const auto name_of = [](const Heading& heading) { return on_one_line(heading.name, true); };
    out << join_each(headings_, "\t", name_of) << '\n';
  }

  void row(std::span<const Cell> cells) override {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      *out_ << cell_text(cells[i], headings_[i], true) << (i + 1 < cells.size() ? '\t' : '\n');
    }
  }
  void finish() override {}

 private:
  std::vector<Heading> headings_;
  std::ostream* out_;
};

class JsonPrinter final : public ResultPrinter {
 public:
  JsonPrinter(std::vector<Heading> headings, std::ostream& out)
      : headings_(std::move(headings)), out_(&out) {}

  void row(std::span<const Cell> cells) override {
    std::string line = std::exchange(first_, false) ? "[{" : ",\n {";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i > 0) line += ", ";
      append_json_string(line, headings_[i].name);
      line += ": ";
      append_value(line, cells[i], headings_[i].kind);
    }
    *out_ << line << '}';
  }
  void finish() override { *out_ << (first_ ? "[]\n" : "]\n"); }

 private:
  static void append_value(std::string& line, const Cell& cell, Heading::Kind kind) {
    if (!cell) {
      line += "null";
    } else if (kind == Heading::Kind::kBinary) {
      append_json_string(line, "0x" + to_hex(*cell));
    } else if (kind == Heading::Kind::kNumber && is_json_number(*cell)) {
      line += *cell;
    } else {
      append_json_string(line, *cell);
    }
  }

  // NaN and the infinities are not.
  static bool is_json_number(std::string_view text) {
    return text.find_first_not_of("0123456789+-.e") == std::string_view::npos &&
           parse_number<long double>(text).has_value();
  }

  std::vector<Heading> headings_;
  std::ostream* out_;
  bool first_ = true;
};

}  // namespace

std::unique_ptr<ResultPrinter> make_printer(OutputFormat format, std::vector<Heading> headings,
                                            std::ostream& out) {
  switch (format) {
    case OutputFormat::kTsv: return std::make_unique<TsvPrinter>(std::move(headings), out);
    case OutputFormat::kJson: return std::make_unique<JsonPrinter>(std::move(headings), out);
    case OutputFormat::kTable: break;
  }
  return std::make_unique<TablePrinter>(std::move(headings), out);
}

}  // namespace millrace::cli
