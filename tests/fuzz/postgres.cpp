#include <algorithm>
#include <array>

#include "connectors/postgres/binary_rows.h"
#include "connectors/postgres/change_decoder.h"
#include "connectors/postgres/partition_bounds.h"
#include "fuzz/targets.h"

namespace millrace::fuzz {
namespace {

using postgres::Shape;

Column postgres_column(std::uint32_t oid, TypeKind kind, Shape shape) {
  return {.name = "c",
          .type = {kind},
          .encoding = postgres::Encoding{oid, -1, std::move(shape)}.to_string()};
}

const std::vector<Column>& postgres_columns() {
  using enum Shape::Kind;
  const auto array_of = [](Shape element) {
    return Shape{.kind = kArray, .parts = {std::move(element)}};
  };
  static const std::vector<Column> kColumns = {
      postgres_column(23, TypeKind::kInteger, {kInteger}),
      postgres_column(25, TypeKind::kText, {kText}),
      postgres_column(16, TypeKind::kBoolean, {kBoolean}),
      postgres_column(17, TypeKind::kBinary, {kBytea}),
      postgres_column(700, TypeKind::kFloat, {kFloat}),
      postgres_column(701, TypeKind::kDouble, {kDouble}),
      postgres_column(1700, TypeKind::kDecimal, {kNumeric}),
      postgres_column(1082, TypeKind::kDate, {kText}),
      postgres_column(1083, TypeKind::kTime, {kText}),
      postgres_column(1184, TypeKind::kTimestampTz, {kTimestampTz}),
      postgres_column(2950, TypeKind::kText, {kText}),
      postgres_column(3802, TypeKind::kJson, {kJson}),
      postgres_column(1231, TypeKind::kJson, array_of({kNumeric})),
      postgres_column(1185, TypeKind::kJson, array_of({kTimestampTz})),
      postgres_column(
          20000, TypeKind::kJson,
          array_of({.kind = kComposite, .parts = {{kBoolean, ',', "b"}, {kText, ',', "t"}}}))};
  return kColumns;
}

// The first byte chooses the column's type. The rest is read as a row of COPY, in text or binary,
// or as a partition's bounds.
void parse_copy(std::string_view input) {
  if (input.size() < 2) return;
  const std::vector<Column>& columns = postgres_columns();
  const TableSchema schema{
      .columns = {columns[static_cast<unsigned char>(input[0]) % columns.size()]}, .key = {0}};
  const std::string_view rest = input.substr(2);
  RowBatch rows;
  if (input[1] == 'p') {
    postgres::parse_bound(schema, 0, rest);
  } else if (auto binary = postgres::BinaryRows::of(schema); binary && input[1] == 'b') {
    binary->append(rows, postgres::BinaryRows::row_in(rest));
  } else {
    postgres::RowCodec codec(schema);
    codec.append_copy_line(rows, rest);
    codec.key_literal(rows[0].pick(schema.key));
  }
}

void parse_pgoutput(std::string_view input) {
  using Type = postgres::pgoutput::Message::Type;
  FollowedTable table{
      .id = 1,
      .schema = {.id = "1", .columns = {postgres_columns()[0], postgres_columns()[1]}, .key = {0}}};
  table.schema.columns[0].number = 1;
  table.schema.columns[1].number = 2;
  table.schema.columns[1].name = "d";
  postgres::ChangeDecoder decoder([](std::uint32_t /*oid*/) { return false; });
  decoder.follow(table);
  postgres::pgoutput::Message message;
  for (const std::string& piece : pieces_of(input)) {
    postgres::pgoutput::parse(piece, message);
    if (std::ranges::count(std::array{Type::kBegin, Type::kCommit, Type::kOrigin, Type::kTypeName},
                           message.type) != 0)
      continue;
    decoder.take(message);
    while (const auto event = decoder.next()) {
      if (event->kind == LogEvent::Kind::kCheckTable && !decoder.fits(table.id))
        decoder.forget(table.id);
    }
  }
}

}  // namespace

Target pgoutput_target() {
  const std::string relation =
      unhex("52 00000001 7300 7400 64 0002 01 6300 00000017 ffffffff 00 6400 00000019 ffffffff");
  return {"pgoutput",
          parse_pgoutput,
          {input_of({unhex("42 0000000000000010 00000000000f4240 00000007"), relation,
                     unhex("49 00000001 4e 0002 74 00000001 31 74 00000002 6162"),
                     unhex("55 00000001 4b 0002 74 00000001 31 6e 4e 0002 74 00000001 32 75"),
                     unhex("43 00 0000000000000010 0000000000000020 00000000000f4240")}),
           input_of({relation, unhex("44 00000001 4f 0002 74 00000001 33 6e"),
                     unhex("54 00000001 00 00000001")})}};
}

Target copy_target() {
  using namespace std::string_literals;
  return {"copy",
          parse_copy,
          {"\0t-12\n"s, "\1ta\\tb\\\\\n", "\3t\\\\x00ff\n", "\5t-1.5e-7\n",
           "\x09t2024-03-09 21:00:00.5+00\n", "\x0ct[0:1][1:1]={{1.50},{NULL}}\n",
           "\x0dt{\"0044-03-15 12:00:00+00 BC\"}\n", "\x0et{\"(t,\\\\\"a b\\\\\")\"}\n",
           "\0pFOR VALUES FROM (MINVALUE) TO ('5')"s, "\1pFOR VALUES IN ('a''b', NULL)",
           "\6bPGCOPY\n\xff\r\n" +
               unhex("00 00000000 00000000 0001 0000000c 0002 0000 4000 0002 000c 0d48"),
           "\7b" + unhex("0001 00000004 00002000"),
           "\x08"
           "b" +
               unhex("0001 00000008 0000000100000001"),
           "\x09"
           "b" +
               unhex("0001 00000008 0002000000000001")}};
}

}  // namespace millrace::fuzz
