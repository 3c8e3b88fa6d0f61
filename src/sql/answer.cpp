#include "sql/answer.h"

#include <utility>

namespace millrace::sql {
namespace {

struct AnswerSink final : ResultSink {
  void begin(const std::vector<ResultColumn>& columns) override {
    for (const ResultColumn& column : columns) answer.names.push_back(column.name);
  }
  void row(std::span<const ValueView> values) override {
    answer.rows.push_back({std::vector<Value>(values.begin(), values.end())});
  }

  Answer answer;
};

}  // namespace

std::string Answer::Row::text(std::size_t column) const {
  const ValueView cell = cells.at(column).view();
  return cell.is_null() ? "" : to_display(cell);
}

std::optional<std::int64_t> Answer::Row::number(std::size_t column) const {
  const ValueView cell = cells.at(column).view();
  return cell.kind() == ValueKind::kInteger ? std::optional(cell.as_integer()) : std::nullopt;
}

Answer ask(Session& session, std::string_view statement, std::initializer_list<Value> parameters) {
  AnswerSink sink;
  session.execute(statement, parameters, sink, {});
  return std::move(sink.answer);
}

}  // namespace millrace::sql
