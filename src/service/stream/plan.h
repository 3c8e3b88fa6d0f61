#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/job_options.h"
#include "platform/sqlite.h"
#include "service/stream/lineage.h"
#include "sql/row_query.h"

namespace millrace::stream {

// How the rows of a mirror, in one shape, become rows of the target.
class Plan {
 public:
  struct TargetColumn {
    std::string name;
    std::string declared_type;
    std::size_t output = 0;             // of the query
    std::optional<std::size_t> copies;  // the mirror's column, if it is just that
  };

  // `inputs` are the columns that the statement reads, by the names that it has for them. A null
  // `connection`, or one without the target, plans a new table. Throws kSchemaChanged if the source
  // lacks a column, and kInvalid if the statement or the target does not fit.
  Plan(const JobDefinition& job, const FollowedTable& mirror,
       const std::vector<std::string>& inputs, sqlite::Connection* connection);

  // The columns of `mirror` that the statement reads.
  static std::vector<std::string> find_inputs(const JobDefinition& job,
                                              const FollowedTable& mirror);

  bool is_for(const FollowedTable& mirror) const;
  // The mirror's columns that the statement reads, in an order that no schema change alters.
  const std::vector<std::size_t>& sources() const { return sources_; }
  // Those and the key, which tell versions of rows apart. With each comes the column that stood for
  // it in an earlier shape of the mirror, if one did.
  std::map<std::size_t, std::optional<std::string>> telling_columns(const Lineage& former) const;
  const std::vector<TargetColumn>& columns() const { return columns_; }
  // Indexes into `columns`; empty if the target is append-only.
  const std::vector<std::size_t>& key() const { return key_; }
  // Whether the target's key is the source's, so that no two rows can share one.
  bool keeps_key() const { return keeps_key_; }

  // Takes the stored values of a mirror's row. Gives one for each of `columns`, which last until
  // the next call, or nothing if the row does not match.
  std::span<const ValueView> derive(std::span<const ValueView> row);

 private:
  void name_columns(const StreamInsert& stream);
  void choose_key();
  void fit_to(sqlite::Connection& connection, const std::string& table);
  bool compute_keeps_key() const;

  TableSchema schema_;
  decltype(FollowedTable::known_as) known_as_;
  decltype(FollowedTable::arrivals) arrivals_;
  Lineage lineage_;  // made from those three
  std::vector<std::string> inputs_;
  std::vector<std::size_t> sources_;  // for each input, the mirror's column
  sql::RowQuery query_;
  std::vector<TargetColumn> columns_;
  std::vector<std::size_t> key_;
  bool keeps_key_ = false;
  std::vector<ValueView> input_row_;
  std::vector<ValueView> output_row_;
};

}  // namespace millrace::stream
