#include "connectors/lake/parquet_file.h"

#include <algorithm>

#include "connectors/lake/cell.h"
#include "core/text.h"

namespace millrace::lake {
namespace {

constexpr std::size_t kParquetDepthMax = 100;

bool holds_nanoseconds(const Field& field) {
  return field.has_nanoseconds() || std::ranges::any_of(field.children, holds_nanoseconds);
}

bool is_shown_as_text(const Field& field) {
  return (field.is_nested() && !is_list_of_cells(field)) || field.has_nanoseconds();
}

}  // namespace

ParquetFile::ParquetFile(duck::Session& session, Storage& storage, std::string path,
                         const Patience& patience)
    : path_(std::move(path)), file_(storage.open_needed(path_, patience)) {
  session.set_task("read " + path_);
  session.start(fmt::format(
      "SELECT name, duckdb_type, num_children::BIGINT, field_id::BIGINT FROM parquet_schema({})",
      duck::path_of(file_)));
  // The nodes come parent first. Each open one has its count of children still to come.
  std::vector<std::pair<Node*, Int128>> open;
  const auto next_node = [&]() -> Node& {
    if (open.empty()) return root_;
    while (open.size() > 1 && open.back().second == 0) open.pop_back();
    if (open.size() > kParquetDepthMax) throw_damaged(path_, "it is nested too deeply");
    --open.back().second;
    return open.back().first->children.emplace_back();
  };
  while (const duck::Chunk chunk = session.next()) {
    const auto column = [&](std::size_t index, Field::Kind kind) {
      return duck::Column(duckdb_data_chunk_get_vector(chunk.get(), index), {.kind = kind});
    };
    const duck::Column names = column(0, Field::Kind::kString);
    const duck::Column types = column(1, Field::Kind::kString);
    const duck::Column counts = column(2, Field::Kind::kLong);
    const duck::Column ids = column(3, Field::Kind::kLong);
    for (std::size_t row = 0; row < duckdb_data_chunk_get_size(chunk.get()); ++row) {
      Node& node = next_node();
      node.name = names.get(row).bytes;
      if (!types.is_null(row)) node.type = types.get(row).bytes;
      if (!ids.is_null(row)) node.id = static_cast<int>(ids.get(row).number);
      open.emplace_back(&node, counts.is_null(row) ? 0 : counts.get(row).number);
    }
  }
  if (root_.children.empty()) throw_damaged(path_, "it has no column");
}

bool ParquetFile::has_ids() const {
  return std::ranges::any_of(root_.children, [](const Node& node) { return node.id.has_value(); });
}

bool ParquetFile::has(const Field& field) const {
  return std::ranges::count(root_.children, field.id, &Node::id) != 0;
}

void ParquetFile::identify_by_name(const Fields& fields) { identify(root_, fields); }

// A name that no field has may be of the group that Parquet puts around a list's or a map's
// entries.
void ParquetFile::identify(Node& node, const Fields& fields) {
  for (Node& child : node.children) {
    const Field* field = find_field(fields, child.name);
    child.id = field != nullptr ? std::optional(field->id) : std::nullopt;
    identify(child, field != nullptr ? field->children : fields);
  }
}

const ParquetFile::Node* ParquetFile::Node::entry_part(std::size_t index) const {
  if (!type.ends_with("[]") && !type.starts_with("MAP(")) return nullptr;
  if (children.size() != 1) return this;
  const Node& entry = children.front();
  // Old writers made the repeated node the element itself.
  const bool is_element =
      entry.children.size() != 1 || entry.name == "array" || entry.name.ends_with("_tuple");
  if (type.ends_with("[]") && is_element) return &entry;
  return index < entry.children.size() ? &entry.children[index] : nullptr;
}

std::string ParquetFile::select(const Fields& fields) const {
  std::vector<std::string> results;
  for (const Field& field : fields)
    results.push_back(fmt::format("{} AS f{}", expression(field), results.size()));
  if (results.empty()) results.emplace_back("1");
  std::vector<std::string> aliases(root_.children.size());
  for (std::size_t i = 0; i < aliases.size(); ++i) aliases[i] = fmt::format("c{}", i);
  return fmt::format(
      "SELECT {} FROM read_parquet({}, hive_partitioning = false{}) t({})", join(results),
      duck::path_of(file_),
      std::ranges::any_of(fields, holds_nanoseconds) ? ", int96_as = 'timestamp_ns'" : "",
      join(aliases));
}

std::string ParquetFile::expression(const Field& field) const {
  const auto node = std::ranges::find(root_.children, field.id, &Node::id);
  if (node == root_.children.end())
    return "NULL::" + (is_shown_as_text(field) ? "VARCHAR" : duck::type_name(field));
  std::string value = converted(field, *node, fmt::format("c{}", node - root_.children.begin()), 0);
  if (!is_shown_as_text(field)) return value;
  return (field.is_nested() ? fmt::format("to_json({})", value) : value) + "::VARCHAR";
}

std::string ParquetFile::converted(const Field& field, const Node& node, const std::string& value,
                                   int depth) const {
  if (field.kind == Field::Kind::kOther)
    throw_unreadable(path_, fmt::format("the type {} for {}", field.other_type, field.name));
  if (field.kind == Field::Kind::kStruct) return converted_struct(field, node, value, depth);
  const auto part = [&](std::size_t index, std::string_view suffix) {
    const Node* inner = node.entry_part(index);
    if (inner == nullptr)
      throw_damaged(path_,
                    fmt::format("its column {} has another type than the table's", node.name));
    return converted(field.children.at(index), *inner, fmt::format("e{}{}", depth, suffix),
                     depth + 1);
  };
  if (field.kind == Field::Kind::kList)
    return fmt::format("list_transform({}, lambda e{}: {})", value, depth, part(0, ""));
  if (field.kind == Field::Kind::kMap) {
    return fmt::format(
        "map_from_entries(list_transform(map_entries({}), lambda e{}: struct_pack(k := {}, v := "
        "{})))",
        value, depth, part(0, ".key"), part(1, ".value"));
  }
  // Some writers do not mark their strings as such.
  if (field.kind == Field::Kind::kString && node.type == "BLOB")
    return fmt::format("decode({})", value);
  if (field.kind == Field::Kind::kBinary && node.type == "VARCHAR")
    return fmt::format("encode({})", value);
  return fmt::format("CAST({} AS {})", value, duck::type_name(field));
}

std::string ParquetFile::converted_struct(const Field& field, const Node& node,
                                          const std::string& value, int depth) const {
  const std::string members = join_each(field.children, ", ", [&](const Field& child) {
    const auto found = std::ranges::find(node.children, child.id, &Node::id);
    if (found == node.children.end()) return quote(child.name) + " := NULL";
    const std::string inner =
        fmt::format("struct_extract_at({}, {})", value, found - node.children.begin() + 1);
    return quote(child.name) + " := " + converted(child, *found, inner, depth);
  });
  return fmt::format("CASE WHEN {} IS NOT NULL THEN struct_pack({}) END", value, members);
}

}  // namespace millrace::lake
