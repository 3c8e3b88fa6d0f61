#include "connectors/lake/avro.h"
#include "connectors/lake/compression.h"
#include "connectors/lake/documents.h"
#include "platform/random.h"

namespace millrace::lake {
namespace {

constexpr std::size_t kAvroBlockBytes = std::size_t{1} << 20U;

void put_number(std::string& out, std::int64_t number) {
  std::uint64_t bits = (static_cast<std::uint64_t>(number) << 1U) ^ (number < 0 ? UINT64_MAX : 0);
  for (; bits >= 0x80; bits >>= 7U) out += static_cast<char>(bits | 0x80U);
  out += static_cast<char>(bits);
}

void put_bytes(std::string& out, std::string_view bytes) {
  put_number(out, std::ssize(bytes));
  out += bytes;
}

void put_value(std::string& out, const Json& schema, const Json& value) {
  if (schema.is_array()) {
    put_number(out, value.is_null() ? 0 : 1);
    if (!value.is_null()) put_value(out, schema.at(1), value);
    return;
  }
  const auto& type =
      (schema.is_object() ? schema.at("type") : schema).get_ref<const std::string&>();
  if (type == "int" || type == "long") return put_number(out, value.get<std::int64_t>());
  if (type == "string" || type == "bytes")
    return put_bytes(out, value.get_ref<const std::string&>());
  if (type == "record") {
    for (const Json& field : schema.at("fields")) {
      put_value(out, field.at("type"),
                member(value, field.at("name").get_ref<const std::string&>()));
    }
    return;
  }
  if (type != "array") throw Error(Reason::kInternal, "Avro's type {} cannot be written.", type);
  if (!value.empty()) put_number(out, static_cast<std::int64_t>(value.size()));
  for (const Json& item : value) put_value(out, schema.at("items"), item);
  put_number(out, 0);
}

}  // namespace

std::string write_avro(const Json& schema, std::map<std::string, std::string> header,
                       const std::vector<Json>& records) {
  header["avro.schema"] = schema.dump();
  header["avro.codec"] = "deflate";
  std::string out = "Obj\1";
  put_number(out, std::ssize(header));
  for (const auto& [key, value] : header) {
    put_bytes(out, key);
    put_bytes(out, value);
  }
  put_number(out, 0);
  const std::string sync = random_bytes(16);
  out += sync;
  std::string block;
  std::int64_t count = 0;
  for (const Json& record : records) {
    put_value(block, schema, record);
    ++count;
    if (block.size() < kAvroBlockBytes && &record != &records.back()) continue;
    put_number(out, std::exchange(count, 0));
    put_bytes(out, deflated(std::exchange(block, {})));
    out += sync;
  }
  return out;
}

}  // namespace millrace::lake
