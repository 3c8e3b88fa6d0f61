#include "connectors/postgres/destination/copy_in.h"

#include <algorithm>

#include "core/byte_writer.h"

namespace millrace::postgres::destination {
namespace {

constexpr std::size_t kCopyPieceBytes = std::size_t{128} << 10U;
// The signature, no flags and no extension.
constexpr std::string_view kCopyHeader("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19);
constexpr std::int16_t kCopyTrailer = -1;

void append_binary_row(std::string& out, const Store& store, RowView row) {
  append_big_endian(out, static_cast<std::int16_t>(row.width()));
  for (const std::size_t column : store.all()) store.append_binary(out, row, column);
}

void append_escaped(std::string& out, std::string_view text) {
  for (const char c : text) {
    switch (c) {
      case '\\': out += "\\\\"; break;
      case '\t': out += "\\t"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      default: out += c;
    }
  }
}

void append_text_row(std::string& out, const Store& store, RowView row) {
  for (const std::size_t column : store.all()) {
    // Making the binary form is what checks the value.
    const std::size_t size = out.size();
    store.append_binary(out, row, column);
    out.resize(size);
    const ValueView value = row[column];
    const ColumnEncoder& encoder = store.encoder(column);
    if (value.is_null()) {
      out += "\\N";
    } else if (value.kind() == ValueKind::kText && encoder.wire() != Wire::kBytea) {
      append_escaped(out, value.as_string());
    } else {
      append_escaped(out, encoder.text(value));
    }
    out += '\t';
  }
  out.back() = '\n';
}

}  // namespace

void copy_rows(Session& session, const Store& store, const RowSelection& rows) {
  const bool binary = std::ranges::none_of(
      store.all(), [&](std::size_t i) { return store.encoder(i).wire() == Wire::kOther; });
  const auto append_row = binary ? append_binary_row : append_text_row;
  std::size_t sent = 0;
  session.copy_in(fmt::format("COPY {} ({}) FROM STDIN (FORMAT {})", sql_name(store.name()),
                              store.columns(store.all()), binary ? "binary" : "text"),
                  [&](std::string& out) {
                    if (binary && sent == 0) out += kCopyHeader;
                    while (sent < rows.indexes.size() && out.size() < kCopyPieceBytes)
                      append_row(out, store, rows.rows[rows.indexes[sent++]]);
                    if (sent < rows.indexes.size()) return true;
                    if (binary) append_big_endian(out, kCopyTrailer);
                    return false;
                  });
}

}  // namespace millrace::postgres::destination
