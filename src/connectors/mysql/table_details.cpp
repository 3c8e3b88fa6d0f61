#include "connectors/mysql/table_details.h"

#include <algorithm>

#include "connectors/mysql/partitions.h"
#include "core/error.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::string_view kGenerated = "generated";
constexpr std::string_view kByZone = "by-zone";

// The details are a run of words, each as its length, a colon and its bytes.
struct DetailsWriter {
  void word(std::string_view value) { text += fmt::format("{}:{}", value.size(), value); }
  void count(std::size_t size) { word(std::to_string(size)); }
  void words(const std::vector<std::string>& values) {
    count(values.size());
    for (const std::string& value : values) word(value);
  }
  void table(const TableName& name) {
    word(name.schema);
    word(name.table);
  }

  std::string text;
};

class DetailsReader {
 public:
  explicit DetailsReader(const TableSchema& schema) : schema_(schema), rest_(schema.details) {}

  std::string word() {
    const std::size_t colon = rest_.find(':');
    const std::size_t size = number(rest_.substr(0, colon));
    if (colon == std::string_view::npos || size >= rest_.size() - colon) fail();
    std::string value(rest_.substr(colon + 1, size));
    rest_.remove_prefix(colon + 1 + size);
    return value;
  }
  std::size_t count() { return number(word()); }
  std::vector<std::string> words() {
    std::vector<std::string> values(count());
    for (std::string& value : values) value = word();
    return values;
  }
  bool at_end() const { return rest_.empty(); }
  TableName table() { return {word(), word()}; }
  ForeignKey::Action action() { return static_cast<ForeignKey::Action>(word()[0]); }

 private:
  std::size_t number(std::string_view text) const {
    const auto value = parse_number<std::size_t>(text);
    if (!value || *value > rest_.size()) fail();
    return *value;
  }
  [[noreturn]] void fail() const {
    throw Error(Reason::kDamaged, "the stored definition of {} is unreadable. {}",
                schema_.name.qualified(), kCopyAgainRemedy);
  }

  const TableSchema& schema_;
  std::string_view rest_;
};

}  // namespace

TableName fold_name(const TableName& name, bool folds_names) {
  return folds_names ? TableName{to_lower(name.schema), to_lower(name.table)} : name;
}

TableDetails TableDetails::of(const TableSchema& schema) {
  if (schema.details.empty()) return {};
  DetailsReader in(schema);
  TableDetails details{{in.word(), in.word()}, in.word(), {in.word(), in.word(), in.word()}};
  for (std::size_t left = in.count(); left > 0; --left) {
    const std::string partition = in.word();
    details.partitioning.values[partition] = in.word();
  }
  details.ancestry.keys.resize(in.count());
  for (ForeignKey& key : details.ancestry.keys) {
    key = {in.word(), in.table(), in.words(), in.table(), in.words(), in.action(), in.action()};
  }
  for (std::size_t left = in.count(); left > 0; --left) {
    const TableName parent = in.table();
    details.ancestry.columns[parent] = in.words();
  }
  details.has_generated_columns = !in.at_end() && in.word() == kGenerated;
  details.generates_by_zone = !in.at_end() && in.word() == kByZone;
  return details;
}

void TableDetails::store_in(TableSchema& schema) const {
  DetailsWriter out;
  for (const std::string* word :
       {&defaults.charset, &defaults.collation, &key_index, &partitioning.method,
        &partitioning.function, &partitioning.column}) {
    out.word(*word);
  }
  out.count(partitioning.values.size());
  for (const auto& [partition, values] : partitioning.values) {
    out.word(partition);
    out.word(values);
  }
  out.count(ancestry.keys.size());
  const bool has_own_name = std::ranges::count(ancestry.keys, schema.name, &ForeignKey::child) != 0;
  schema.cascades.clear();
  for (const ForeignKey& key : ancestry.keys) {
    out.word(key.name);
    out.table(key.child);
    out.words(key.columns);
    out.table(key.parent);
    out.words(key.parent_columns);
    out.word(std::string(1, static_cast<char>(key.on_delete)));
    out.word(std::string(1, static_cast<char>(key.on_update)));
    if (key.child != fold_name(schema.name, !has_own_name)) continue;
    schema.cascades.push_back({key.columns, key.parent, key.parent_columns,
                               key.on_delete != ForeignKey::Action::kNone,
                               key.on_update != ForeignKey::Action::kNone});
  }
  out.count(ancestry.columns.size());
  for (const auto& [parent, columns] : ancestry.columns) {
    out.table(parent);
    out.words(columns);
  }
  if (has_generated_columns) out.word(kGenerated);
  if (generates_by_zone) out.word(kByZone);
  schema.details = std::move(out.text);
  set_bounds(partitioning, schema);
}

}  // namespace millrace::mysql_source
