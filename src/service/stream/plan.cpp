#include "service/stream/plan.h"

#include <algorithm>
#include <set>

#include "connectors/sqlite/catalog.h"
#include "core/text.h"
#include "platform/sqlite_types.h"
#include "service/stream/options.h"

namespace millrace::stream {
namespace {

bool has_delete_sign(const JobDefinition& job) {
  const StreamInsert& stream = job.stream.value();
  return includes_delete_sign(job.source) ||
         to_lower(join(stream.select_list) + stream.where).find(to_lower(sql::kDeleteSign)) !=
             std::string::npos;
}

std::size_t find_source(const TableSchema& mirror, const Lineage& lineage,
                        const std::string& input) {
  if (const auto name = column_read_as(lineage, input)) return mirror.find_column(*name).value();
  throw Error(Reason::kSchemaChanged,
              "the job's SELECT uses the column {}, which {} no longer has. Drop the job and "
              "create it anew.",
              input, mirror.name.qualified());
}

std::vector<std::size_t> find_sources(const TableSchema& mirror, const Lineage& lineage,
                                      const std::vector<std::string>& inputs) {
  std::vector<std::size_t> sources;
  sources.reserve(inputs.size());
  for (const std::string& input : inputs) sources.push_back(find_source(mirror, lineage, input));
  return sources;
}

std::vector<Column> input_columns(const TableSchema& mirror, const std::vector<std::string>& inputs,
                                  const std::vector<std::size_t>& sources) {
  std::vector<Column> columns;
  columns.reserve(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    columns.push_back({inputs[i], mirror.columns[sources[i]].type});
  return columns;
}

[[noreturn]] void throw_misfit(const std::string& table, const std::string& how) {
  throw Error(Reason::kInvalid, "the table {} does not fit: {}. Change it, or the INSERT.", table,
              how);
}

}  // namespace

Plan::Plan(const JobDefinition& job, const FollowedTable& mirror,
           const std::vector<std::string>& inputs, sqlite::Connection* connection)
    : schema_(mirror.schema),
      known_as_(mirror.known_as),
      arrivals_(mirror.arrivals),
      lineage_(lineage_of(mirror)),
      inputs_(inputs),
      sources_(find_sources(schema_, lineage_, inputs)),
      query_(job.stream.value(), input_columns(schema_, inputs, sources_), has_delete_sign(job)),
      input_row_(inputs.size()) {
  StreamInsert stream = job.stream.value();
  embedded::refuse_reserved_name(stream.table);
  const bool exists = connection != nullptr && embedded::has_table(*connection, stream.table);
  if (exists && stream.columns.empty()) {
    auto names = connection->prepare("SELECT name FROM pragma_table_info(?)");
    for (names.with(stream.table); names.step();) stream.columns.push_back(names.text(0));
  }
  name_columns(stream);
  if (exists) {
    fit_to(*connection, stream.table);
  } else {
    choose_key();
  }
  keeps_key_ = compute_keeps_key();
  output_row_.resize(columns_.size());
}

std::vector<std::string> Plan::find_inputs(const JobDefinition& job, const FollowedTable& mirror) {
  std::vector<Column> columns = mirror.schema.columns;
  for (Column& column : columns) column.name = mirror.identity_of(column.name).first_name;
  const sql::RowQuery query(job.stream.value(), columns, has_delete_sign(job));
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (query.reads(i)) inputs.push_back(columns[i].name);
  }
  return inputs;
}

// Deletes reach the target by themselves, so the delete sign is passed over in both lists.
void Plan::name_columns(const StreamInsert& stream) {
  const auto is_sign = [](std::string_view name) {
    return equals_ignoring_case(name, sql::kDeleteSign);
  };
  const auto& outputs = query_.outputs();
  const bool paired = stream.columns.size() == outputs.size();
  std::vector<std::string> names = stream.columns;
  std::erase_if(names, is_sign);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (is_sign(paired ? stream.columns[i] : outputs[i].name)) continue;
    TargetColumn& column = columns_.emplace_back(TargetColumn{outputs[i].name, "", i});
    if (const auto input = outputs[i].input) {
      column.copies = sources_[*input];
      column.declared_type = sqlite::declared_type(schema_.columns[sources_[*input]].type);
    }
  }
  if (columns_.empty() || (!stream.columns.empty() && names.size() != columns_.size())) {
    throw Error(Reason::kInvalid,
                "the SELECT gives {} values for {} columns of {}. Make them agree.",
                columns_.size(), names.size(), stream.table);
  }
  std::set<std::string> seen;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!names.empty()) columns_[i].name = names[i];
    embedded::refuse_reserved_name(columns_[i].name);
    if (seen.insert(to_lower(columns_[i].name)).second) continue;
    throw Error(Reason::kInvalid, "the column {} is given twice. Rename one.", columns_[i].name);
  }
}

void Plan::choose_key() {
  for (const std::size_t part : schema_.key) {
    const auto column = std::ranges::find(columns_, std::optional(part), &TargetColumn::copies);
    if (column == columns_.end()) return key_.clear();
    key_.push_back(column - columns_.begin());
  }
}

void Plan::fit_to(sqlite::Connection& connection, const std::string& table) {
  auto stored = connection.prepare(
      R"(SELECT name, type, pk, "notnull" AND dflt_value IS NULL FROM pragma_table_info(?))");
  std::set<std::string> present;
  for (stored.with(table); stored.step();) {
    const std::string name = to_lower(stored.text(0));
    present.insert(name);
    const auto column =
        std::ranges::find(columns_, name, [](const TargetColumn& c) { return to_lower(c.name); });
    if (column != columns_.end()) {
      column->declared_type = stored.text(1);
      if (stored.integer(2) != 0) key_.push_back(column - columns_.begin());
    } else if (stored.integer(2) != 0 || stored.integer(3) != 0) {
      throw_misfit(table, fmt::format("its column {} would get no value", stored.text(0)));
    }
  }
  for (const TargetColumn& column : columns_) {
    if (present.contains(to_lower(column.name))) continue;
    throw_misfit(table, fmt::format("it has no column {}", column.name));
  }
  if (const auto index = embedded::stricter_index(connection, table))
    throw_misfit(table, fmt::format("its unique index {} may refuse rows", *index));
}

bool Plan::compute_keeps_key() const {
  std::set<std::size_t> covered;
  for (const std::size_t part : key_) {
    const TargetColumn& column = columns_[part];
    // Another type could store two keys as one.
    if (!column.copies ||
        column.declared_type != sqlite::declared_type(schema_.columns[*column.copies].type)) {
      return false;
    }
    covered.insert(*column.copies);
  }
  return covered == std::set(schema_.key.begin(), schema_.key.end());
}

bool Plan::is_for(const FollowedTable& mirror) const {
  return schema_.columns == mirror.schema.columns && schema_.key == mirror.schema.key &&
         known_as_ == mirror.known_as && arrivals_ == mirror.arrivals;
}

std::map<std::size_t, std::optional<std::string>> Plan::telling_columns(
    const Lineage& former) const {
  std::map<std::size_t, std::optional<std::string>> columns;
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    columns.emplace(sources_[i], column_read_as(former, inputs_[i]));
  for (const std::size_t part : schema_.key) columns.emplace(part, name_in(former, lineage_[part]));
  return columns;
}

std::span<const ValueView> Plan::derive(std::span<const ValueView> row) {
  for (std::size_t i = 0; i < sources_.size(); ++i) input_row_[i] = row[sources_[i]];
  if (!query_.evaluate(input_row_)) return {};
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    output_row_[i] = query_.value(columns_[i].output);
  }
  return output_row_;
}

}  // namespace millrace::stream
