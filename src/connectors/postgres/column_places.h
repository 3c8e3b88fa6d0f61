#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/pgoutput.h"
#include "core/followed_table.h"

namespace millrace::postgres {

// The place of a column that the rows lack, because they are older than it.
inline constexpr std::size_t kNotSent = SIZE_MAX;

// For Partition::details, from the table's numbers for the partition's columns, in the partition's
// order and with spaces between.
std::string spell_column_order(std::string numbers);

// Whether changes of this description say which row they are of.
bool logs_identity(const TableSchema& schema, const std::optional<Transition>& transition,
                   const std::vector<pgoutput::RelationColumn>& sent);

// Where each followed column stands in rows of this description, which is of the table or the
// partition with the id `relation`. Empty if that cannot be told.
//
// The log gives names, not numbers, and a partition may have its columns in another order. During a
// transition a column may go by a former name, unless that name has belonged to two.
std::vector<std::size_t> place_columns(const TableSchema& schema,
                                       const std::optional<Transition>& transition,
                                       std::string_view relation,
                                       const std::vector<pgoutput::RelationColumn>& sent);

}  // namespace millrace::postgres
