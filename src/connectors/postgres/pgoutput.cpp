#include "connectors/postgres/pgoutput.h"

#include "core/byte_reader.h"

namespace millrace::postgres::pgoutput {
namespace {

constexpr UnixMillis kYear2000 = 946'684'800'000;

[[noreturn]] void throw_unknown(std::string_view what, int code) {
  throw Error(Reason::kBadLog,
              "the source's log has a {} of the unknown type {}. A newer Millrace may know it.",
              what, code);
}

std::uint32_t read_oid(ByteReader& in) { return static_cast<std::uint32_t>(in.big_endian(4)); }

void read_tuple(ByteReader& in, std::vector<Field>& fields) {
  fields.resize(in.big_endian(2));
  for (Field& field : fields) {
    field = {static_cast<Field::Kind>(in.byte())};
    if (field.kind == Field::Kind::kText) {
      field.text = in.take(in.big_endian(4));
    } else if (field.kind != Field::Kind::kNull && field.kind != Field::Kind::kUnchanged) {
      throw_unknown("value", static_cast<int>(field.kind));
    }
  }
}

void read_change(ByteReader& in, Message& message) {
  message.relations.assign(1, read_oid(in));
  message.before.clear();
  message.after.clear();
  std::uint8_t tag = in.byte();
  if (message.type != Message::Type::kInsert && (tag == 'K' || tag == 'O')) {
    read_tuple(in, message.before);
    if (message.type == Message::Type::kDelete) return;
    tag = in.byte();
  }
  if (tag != 'N' || message.type == Message::Type::kDelete) throw_unknown("row", tag);
  read_tuple(in, message.after);
}

void read_relation(ByteReader& in, Message& message) {
  message.relations.assign(1, read_oid(in));
  in.until_nul();  // schema
  in.until_nul();  // name
  in.byte();       // kind of replica identity
  message.columns.clear();
  for (std::uint64_t count = in.big_endian(2); count > 0; --count) {
    RelationColumn& column = message.columns.emplace_back();
    column.in_identity = (in.byte() & 1U) != 0;
    column.name = in.until_nul();
    column.type_oid = read_oid(in);
    column.type_modifier = static_cast<std::int32_t>(in.big_endian(4));
  }
}

void read_truncate(ByteReader& in, Message& message) {
  std::uint64_t count = in.big_endian(4);
  in.byte();  // CASCADE and RESTART IDENTITY, which the list already reflects
  message.relations.clear();
  for (; count > 0; --count) message.relations.push_back(read_oid(in));
}

}  // namespace

void parse(std::string_view bytes, Message& message) {
  ByteReader in(bytes);
  message.type = static_cast<Message::Type>(in.byte());
  switch (message.type) {
    case Message::Type::kBegin:
      message.commit_lsn = in.big_endian(8);
      message.commit_time = kYear2000 + static_cast<std::int64_t>(in.big_endian(8)) / 1000;
      message.xid = read_oid(in);
      return;
    case Message::Type::kCommit:
      in.take(1 + 8);  // flags, and where the record starts
      message.end_lsn = in.big_endian(8);
      return;
    case Message::Type::kRelation: return read_relation(in, message);
    case Message::Type::kInsert:
    case Message::Type::kUpdate:
    case Message::Type::kDelete: return read_change(in, message);
    case Message::Type::kTruncate: return read_truncate(in, message);
    case Message::Type::kOrigin:
    case Message::Type::kTypeName: return;
  }
  throw_unknown("message", static_cast<int>(message.type));
}

}  // namespace millrace::postgres::pgoutput
