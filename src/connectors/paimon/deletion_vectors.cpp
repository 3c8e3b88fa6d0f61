#include "connectors/paimon/deletion_vectors.h"

#include <roaring/roaring.h>

#include "connectors/lake/avro.h"
#include "connectors/lake/compression.h"
#include "connectors/lake/documents.h"
#include "connectors/lake/paths.h"
#include "core/byte_reader.h"

namespace millrace::paimon {
namespace {

constexpr std::uint64_t kMagicOf32Bits = 1'581'511'376;  // big-endian
constexpr std::uint64_t kMagicOf64Bits = 1'681'511'377;  // little-endian

// The bitmap of the positions below 2^32, which are all that a file has.
std::string_view bitmap_at(std::string_view file, std::int64_t offset,
                           const std::string& path) try {
  ByteReader in(file);
  if (in.byte() != 1) lake::throw_unreadable(path, "an unknown version of deletion vectors");
  in.take(offset - 1);
  const std::string_view vector = in.take(in.big_endian(4));
  if (in.big_endian(4) != lake::crc32_of(vector)) lake::throw_damaged(path, "a checksum is wrong");
  if (ByteReader(vector).big_endian(4) == kMagicOf32Bits) return vector.substr(4);
  ByteReader wide(vector);
  if (wide.little_endian(4) != kMagicOf64Bits)
    lake::throw_unreadable(path, "an unknown kind of deletion vector");
  return wide.little_endian(8) > 0 && wide.little_endian(4) == 0 ? wide.rest() : std::string_view();
} catch (const Error& error) {
  if (error.reason() != Reason::kBadLog) throw;
  lake::throw_damaged(path, "it ends too early");
}

}  // namespace

DeletionVectors::DeletionVectors(const Branch& branch, const SnapshotRecord& snapshot,
                                 const Patience& patience) {
  if (snapshot.index_manifest.empty()) return;
  const std::string path =
      lake::normalized(branch.table_folder + "/manifest/" + snapshot.index_manifest);
  lake::read_avro(branch.storage->read_needed(path, patience), path, [&](const Json& entry) {
    if (entry.at("_INDEX_TYPE") != "DELETION_VECTORS" || entry.at("_KIND") != 0) return;
    for (const Json& range : entry.at("_DELETIONS_VECTORS_RANGES")) {
      places_[range.at("f0")] = {entry.at("_FILE_NAME"), range.at("f1"),
                                 lake::optional_member<std::int64_t>(range, "_CARDINALITY")};
    }
  });
}

std::optional<std::int64_t> DeletionVectors::deleted_rows(const std::string& data_file) const {
  return has(data_file) ? places_.at(data_file).rows : 0;
}

std::function<bool(std::int64_t)> DeletionVectors::read(const std::string& data_file,
                                                        lake::Storage& storage,
                                                        const std::string& folder,
                                                        const Patience& patience) const {
  if (!has(data_file)) return [](std::int64_t) { return true; };
  const Place& place = places_.at(data_file);
  const std::string path = lake::normalized(folder + '/' + place.index_file);
  const std::string file = storage.read_needed(path, patience);
  const std::string_view bytes = bitmap_at(file, place.offset, path);
  roaring_bitmap_t* read =
      bytes.empty() ? roaring_bitmap_create()
                    : roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size());
  if (read == nullptr) lake::throw_damaged(path, "a deletion vector is no Roaring bitmap");
  return [bitmap =
              std::shared_ptr<roaring_bitmap_t>(read, roaring_bitmap_free)](std::int64_t position) {
    return !roaring_bitmap_contains(bitmap.get(), static_cast<std::uint32_t>(position));
  };
}

}  // namespace millrace::paimon
