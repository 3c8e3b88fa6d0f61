#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/shape.h"

// The log spells an enum's value by the label that it had then, and does not say when one changes.
namespace millrace::postgres {

// The labels that a column's definition has, wherever in its type they lie.
class EnumLabels {
 public:
  explicit EnumLabels(const Column& column);

  bool empty() const { return labels_.empty(); }
  // False if the value has another, or cannot be read as the column's type.
  bool cover(std::string_view text) const;

 private:
  Shape shape_;
  // By the indexes into Shape::parts that lead to the enum.
  std::map<std::vector<std::size_t>, std::set<std::string, std::less<>>> labels_;
};

// Whether a label that `before` lacks may have been renamed after the transaction `xid`, and
// another given its name. That leaves two new ones that were written later.
bool may_have_reused_label(const TableSchema& before, const TableSchema& after, std::uint32_t xid);

}  // namespace millrace::postgres
