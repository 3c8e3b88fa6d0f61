#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "connectors/mysql/values/encoding.h"
#include "core/text.h"

namespace millrace::mysql_source {

// What ColumnCodec does differently for each family of types.
class TypeCodec {
 public:
  explicit TypeCodec(Encoding encoding) : encoding_(std::move(encoding)) {}
  virtual ~TypeCodec() = default;

  const Encoding& encoding() const { return encoding_; }

  // `bytes` come from take_logged_value for the encoding's logged type.
  virtual ValueView from_log(std::string_view bytes) = 0;
  virtual std::string select_expression(std::string_view name) const { return std::string(name); }
  virtual ValueView from_select(std::string_view text) = 0;
  virtual std::string literal(ValueView value) const = 0;

 private:
  Encoding encoding_;
};

// Each returns null for a form that is not its own.
std::unique_ptr<TypeCodec> make_number_codec(const Encoding& encoding);
std::unique_ptr<TypeCodec> make_string_codec(const Encoding& encoding, Charsets& charsets);
std::unique_ptr<TypeCodec> make_identifier_codec(const Encoding& encoding);

// For a value that its column's type cannot have. It is left unnamed, as it may be a secret.
[[noreturn]] inline void unfit_value() {
  throw Error(Reason::kStaleSchema, "a value does not fit the type of its column in the source.");
}

template <typename Number>
Number number_in(std::string_view text) {
  const std::optional<Number> number = parse_number<Number>(text);
  if (!number) unfit_value();
  return *number;
}

// The value's text, which must have only these characters and so is safe to put in SQL.
inline std::string spelled_with(ValueView value, std::string_view alphabet) {
  const std::string_view text = value.as_string();
  if (text.empty() || text.find_first_not_of(alphabet) != std::string_view::npos) unfit_value();
  return std::string(text);
}

}  // namespace millrace::mysql_source
