#include <bit>
#include <deque>

#include "connectors/lake/avro.h"
#include "connectors/lake/compression.h"
#include "connectors/lake/documents.h"
#include "core/byte_reader.h"

namespace millrace::lake {
namespace {

constexpr std::size_t kSyncBytes = 16;
constexpr int kAvroDepthMax = 64;

struct AvroType {
  enum class Kind : std::uint8_t {
    kNull,
    kBoolean,
    kLong,
    kFloat,
    kDouble,
    kBytes,
    kFixed,
    kRecord,
    kArray,
    kMap,
    kUnion
  };

  Kind kind = Kind::kNull;
  std::size_t size = 0;                // of a fixed
  std::vector<const AvroType*> parts;  // fields, branches, or the one type of the items
  std::vector<std::string> names;      // of the fields
};

class AvroSchema {
 public:
  AvroSchema(const Json& schema, std::string_view path) : path_(path), root_(&compile(schema)) {}
  const AvroType& root() const { return *root_; }

 private:
  const AvroType& compile(const Json& schema) {
    using enum AvroType::Kind;
    static const std::map<std::string, AvroType::Kind> kinds = {
        {"null", kNull},    {"boolean", kBoolean}, {"int", kLong},      {"long", kLong},
        {"enum", kLong},    {"float", kFloat},     {"double", kDouble}, {"bytes", kBytes},
        {"string", kBytes}, {"fixed", kFixed},     {"record", kRecord}, {"array", kArray},
        {"map", kMap}};
    AvroType& type = types_.emplace_back();
    if (schema.is_array()) {
      type.kind = kUnion;
      for (const Json& branch : schema) type.parts.push_back(&compile(branch));
      return type;
    }
    const std::string name = (schema.is_object() ? schema.at("type") : schema).get<std::string>();
    if (!kinds.contains(name)) return named(name);
    type.kind = kinds.at(name);
    if (schema.contains("name")) named_[last_part(text_member(schema, "name"))] = &type;
    if (type.kind == kFixed) type.size = schema.at("size");
    if (type.kind == kArray || type.kind == kMap)
      type.parts = {&compile(schema.at(type.kind == kMap ? "values" : "items"))};
    if (type.kind != kRecord) return type;
    for (const Json& field : schema.at("fields")) {
      type.names.push_back(field.at("name"));
      type.parts.push_back(&compile(field.at("type")));
    }
    return type;
  }

  static std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

  const AvroType& named(const std::string& name) const {
    const auto found = named_.find(last_part(name));
    if (found == named_.end()) throw_damaged(path_, "its schema has the unknown type " + name);
    return *found->second;
  }

  std::string_view path_;
  std::deque<AvroType> types_;
  std::map<std::string, const AvroType*> named_;
  const AvroType* root_;
};

class AvroInput {
 public:
  AvroInput(std::string_view bytes, std::string_view path)
      : in_(bytes), path_(path), values_left_(kValuesPerByteMax * (bytes.size() + 1)) {}

  bool empty() const { return in_.empty(); }
  std::string_view take(std::uint64_t size) {
    if (size > in_.rest().size()) throw_damaged(path_, "it ends too early");
    return in_.take(size);
  }
  std::string_view bytes() { return take(number()); }

  std::int64_t number() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      bits |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((bits >> 1U) ^ (0 - (bits & 1U)));
    }
    throw_damaged(path_, "a number is too long");
  }

  // The items of an array or a map come in blocks.
  void each_item(const std::function<void()>& take_one) {
    for (std::int64_t count = number(); count != 0; count = number()) {
      if (count < 0) number();
      for (; count != 0; count += count < 0 ? 1 : -1) take_one();
    }
  }

  Json value(const AvroType& type, int depth = 0) {
    using enum AvroType::Kind;
    if (depth > kAvroDepthMax || values_left_-- == 0)
      throw_damaged(path_, "it holds more than its size allows");
    Json made = type.kind == kArray ? Json::array() : Json();
    switch (type.kind) {
      case kNull: break;
      case kBoolean: return take(1).front() != 0;
      case kLong: return number();
      case kFloat:
        return std::bit_cast<float>(
            static_cast<std::uint32_t>(ByteReader(take(4)).little_endian(4)));
      case kDouble: return std::bit_cast<double>(ByteReader(take(8)).little_endian(8));
      case kBytes: return bytes();
      case kFixed: return take(type.size);
      case kUnion: return value(branch_of(type), depth + 1);
      case kArray: each_item([&] { made.push_back(value(*type.parts[0], depth + 1)); }); break;
      case kMap:
        each_item([&] {
          const std::string key(bytes());
          made[key] = value(*type.parts[0], depth + 1);
        });
        break;
      case kRecord: return record(type, depth);
    }
    return made;
  }

 private:
  // A null takes no bytes, so a small file could otherwise claim endless values.
  static constexpr std::size_t kValuesPerByteMax = 8;

  const AvroType& branch_of(const AvroType& type) {
    const std::int64_t index = number();
    if (index < 0 || index >= std::ssize(type.parts))
      throw_damaged(path_, "a union has no such branch");
    return *type.parts[index];
  }

  Json record(const AvroType& type, int depth) {
    Json made = Json::object();
    for (std::size_t i = 0; i < type.parts.size(); ++i)
      made[type.names[i]] = value(*type.parts[i], depth + 1);
    return made;
  }

  ByteReader in_;
  std::string_view path_;
  std::size_t values_left_;
};

std::string unpacked(std::string_view block, std::string_view codec, std::string_view path) {
  if (codec.empty() || codec == "null") return std::string(block);
  if (codec == "deflate") return inflated(block, /*is_gzip=*/false, path);
  if (codec == "zstandard") return from_zstd(block, path);
  if (codec != "snappy")
    throw_unreadable(path, "an Avro codec other than deflate, snappy and zstandard");
  if (block.size() < 4) throw_damaged(path, "a block ends too early");
  std::string bytes = from_snappy(block.substr(0, block.size() - 4), path);
  if (ByteReader(block.substr(block.size() - 4)).big_endian(4) != crc32_of(bytes))
    throw_damaged(path, "a checksum is wrong");
  return bytes;
}

}  // namespace

void read_avro(std::string_view bytes, std::string_view path,
               const std::function<void(const Json&)>& take, Json* written_schema) {
  if (bytes.starts_with("ORC")) throw_unreadable(path, "the ORC format");
  if (bytes.starts_with("PAR1")) throw_unreadable(path, "Parquet for a manifest");
  AvroInput file(bytes, path);
  if (file.take(4) != "Obj\1") throw_damaged(path, "it is not Avro");
  std::map<std::string_view, std::string_view> header;
  file.each_item([&] {
    const std::string_view key = file.bytes();
    header[key] = file.bytes();
  });
  const std::string_view sync = file.take(kSyncBytes);
  reading(path, [&] {
    const Json declared = parse_document(path, header["avro.schema"]);
    const AvroSchema schema(declared, path);
    if (written_schema != nullptr) *written_schema = declared;
    while (!file.empty()) {
      std::int64_t count = file.number();
      const std::string block = unpacked(file.bytes(), header["avro.codec"], path);
      if (file.take(kSyncBytes) != sync) throw_damaged(path, "a block lacks its end mark");
      AvroInput records(block, path);
      for (; count > 0; --count) take(records.value(schema.root()));
      if (!records.empty()) throw_damaged(path, "a block has more than its records");
    }
  });
}

}  // namespace millrace::lake
