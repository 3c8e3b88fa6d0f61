#include "connectors/mysql/binlog/assembler.h"
#include "connectors/mysql/change_decoder.h"
#include "core/byte_writer.h"
#include "fuzz/targets.h"
#include "mysql_log/tables.h"
#include "support/machine.h"

namespace millrace::fuzz {
namespace {

using namespace mysql_source;  // NOLINT(google-build-using-namespace)

Charsets& offline_charsets() {
  static Charsets charsets([](const std::string&) -> QueryRows {
    throw Error(Reason::kSourceUnreachable, "there is no server to ask.");
  });
  return charsets;
}

// A piece is an event's type and its body.
std::string event_of(std::string_view piece) {
  std::string event = unhex("01000000");
  event += piece.substr(0, 1);
  append_little_endian(event, 1, 4);
  append_little_endian(event, kEventHeaderBytes - 1 + piece.size(), 4);
  append_little_endian(event, 1000, 6);
  return event.append(piece.substr(std::min<std::size_t>(piece.size(), 1)));
}

void parse_binlog(std::string_view input) {
  static const harness::ScratchFolder kFolder;
  static const TableSchema kSchema = table_of("id int, b varchar(9), j json");
  std::filesystem::remove_all(kFolder / "spool");
  Spool spool(kFolder / "spool");
  ChangeDecoder decoder(spool, offline_charsets(), {.mariadb = input.size() % 2 == 0});
  decoder.follow({.id = 1, .schema = kSchema});
  Assembler assembler({.from = {.server = "s", .offset = kFirstEventOffset, .file = "f"},
                       .server = "s",
                       .learns_gtids = true},
                      spool, decoder.needs());
  for (const std::string& piece : pieces_of(input)) {
    if (!assembler.take(event_of(piece))) continue;
    while (const auto event = decoder.next()) {
      if (event->change != nullptr && event->change->copy_again.empty())
        decoder.follow({.id = 1, .schema = event->change->schema});
    }
  }
}

// The pieces: a column's definition, its type and metadata in the log, a value, and JSON diffs.
void parse_binlog_value(std::string_view input) {
  const std::vector<std::string> pieces = pieces_of(input, 4);
  Tokens definition(pieces[0]);
  const auto column = ColumnDefinition::take(definition)
                          .describe({"utf8mb4", "utf8mb4_bin"}, /*mariadb=*/input.starts_with('m'));
  if (!column || pieces[1].empty()) throw Error(Reason::kInvalid, "that is no column.");
  const LoggedType logged = read_logged_types(pieces[1].substr(0, 1), pieces[1].substr(1)).at(0);
  ByteReader skipped(pieces[2]);
  skip_logged_value(logged, skipped);
  ColumnCodec codec(*column, offline_charsets());
  if (!codec.matches(logged)) throw Error(Reason::kInvalid, "that is another column.");
  ByteReader value(pieces[2]);
  ByteReader diffs(pieces[3]);
  if (is_logged_json(logged) && !diffs.empty()) {
    codec.from_partial_json(logged, value, diffs);
  } else {
    codec.from_log(logged, value);
  }
}

}  // namespace

Target binlog_target() {
  const std::string gtid = unhex("21 00 0102030405060708090a0b0c0d0e0f10 0100000000000000");
  const auto query = [](const std::string& text) {
    return unhex("02 0000000000000000 01 0000 0000 6400") + text;
  };
  const std::string map = unhex("13 070000000000 0000 01 6400 01 7400 03 030ff5 03 2400 04 06");
  const std::string row = unhex("00 01000000 01 61 02000000 0401");
  const std::string insert = unhex("1e 070000000000 0000 0200 03 07") + row;
  const std::string commit = unhex("10 0100000000000000");
  return {"binlog",
          parse_binlog,
          {input_of({unhex("04 0400000000000000 66"), unhex("23 0000000000000000"), gtid,
                     query("BEGIN"), map, insert, query("SAVEPOINT s"),
                     unhex("1f 070000000000 0000 0200 03 07 07") + row + row,
                     query("ROLLBACK TO s"), commit}),
           input_of({unhex("a2 0100000000000000 00000000 00"), map,
                     unhex("19 070000000000 0000 03 07") + row, commit}),
           input_of({gtid, query("XA START X'61',X'',1"), map, insert, query("XA END X'61',X'',1"),
                     unhex("26 00 01000000 01000000 00000000 61"), gtid,
                     query("XA COMMIT X'61',X'',1")}),
           input_of({gtid, query("ALTER TABLE t ADD n decimal(9,2) NOT NULL DEFAULT 1.5 AFTER id, "
                                 "CHANGE b e enum('x','y'), DROP j, RENAME COLUMN id TO k")}),
           input_of({gtid,
                     query("ALTER TABLE d.t PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN "
                           "(5), PARTITION q VALUES LESS THAN MAXVALUE)"),
                     gtid, query("ALTER TABLE t DROP PARTITION p"), gtid,
                     query("/*!50000 TRUNCATE `t` */")}),
           input_of({gtid,
                     query("ALTER TABLE t ADD CONSTRAINT f FOREIGN KEY (id) REFERENCES t (id) ON "
                           "DELETE CASCADE"),
                     gtid, query("RENAME TABLE t TO u, v TO t")})}};
}

Target binlog_values_target() {
  const auto seed = [](const std::string& type, const char* logged, const char* value,
                       const char* diffs = "") {
    return input_of({"c " + type, unhex(logged), unhex(value), unhex(diffs)});
  };
  const char* object = "0d000000 00 0100 0c00 0b00 0100 050700 61";
  return {
      "binlog_values",
      parse_binlog_value,
      {seed("mediumint unsigned", "09", "feffff"),
       seed("double DEFAULT -1e3", "05 08", "000000000000f03f"),
       seed("decimal(9,2) DEFAULT '1.5'", "f6 0902", "8000000132"),
       seed("bit(9) DEFAULT b'1'", "10 0101", "0101"),
       seed("date DEFAULT '2024-01-02'", "0a", "22d00f"), seed("time(3)", "13 03", "8010830010"),
       seed("datetime(6)", "12 06", "99b2443105000001"), seed("timestamp", "11 00", "65937d25"),
       seed("year", "0d", "7c"), seed("varchar(9) DEFAULT 'a'", "0f 2400", "02 6162"),
       seed("binary(3)", "fe fe03", "01 61"), seed("enum('a','b')", "fe f701", "02"),
       seed("set('a','b')", "fe f801", "03"), seed("blob", "fc 02", "0100 61"),
       seed("json", "f5 04", "0a000000 0f f6 07 0902 8000000132"), seed("json", "f5 04", object),
       seed("json", "f5 04", object, "09000000 00 03 242e61 03 0c0178")}};
}

}  // namespace millrace::fuzz
