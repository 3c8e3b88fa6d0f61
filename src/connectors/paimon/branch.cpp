#include "connectors/paimon/branch.h"

#include <algorithm>

#include "connectors/lake/documents.h"
#include "connectors/lake/paths.h"
#include "core/text.h"

namespace millrace::paimon {
namespace {

// The numbers of the files such as snapshot/snapshot-7, in order.
std::vector<std::int64_t> numbers_of(const Branch& branch, const std::string& kind,
                                     const Patience& patience) {
  std::vector<std::int64_t> numbers;
  for (const std::string& name : branch.storage->list(branch.folder + '/' + kind, patience).files) {
    if (!name.starts_with(kind + '-')) continue;
    if (const auto number =
            parse_number<std::int64_t>(std::string_view(name).substr(kind.size() + 1)))
      numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::optional<SnapshotRecord> read_snapshot(const Branch& branch, const std::string& path,
                                            const Patience& patience) {
  const std::optional<std::string> text = branch.storage->read(path, patience);
  if (!text) return std::nullopt;
  const Json json = lake::parse_document(path, *text);
  return lake::reading(path, [&] {
    return SnapshotRecord{path,
                          json.at("schemaId"),
                          json.at("timeMillis"),
                          {json.at("baseManifestList").get<std::string>(),
                           json.at("deltaManifestList").get<std::string>()},
                          lake::text_member(json, "indexManifest"),
                          lake::optional_member<std::int64_t>(json, "totalRecordCount")};
  });
}

}  // namespace

Schema Branch::schema(std::int64_t id, const Patience& patience) const {
  const std::string path = fmt::format("{}/schema/schema-{}", folder, id);
  return {lake::parse_document(path, storage->read_needed(path, patience)), path};
}

std::optional<Schema> Branch::latest_schema(const Patience& patience) const {
  const std::vector<std::int64_t> ids = numbers_of(*this, "schema", patience);
  return ids.empty() ? std::nullopt : std::optional(schema(ids.back(), patience));
}

std::optional<SnapshotRecord> Branch::snapshot(std::int64_t id, const Patience& patience) const {
  return read_snapshot(*this, fmt::format("{}/snapshot/snapshot-{}", folder, id), patience);
}

// The hint may lag, or name a snapshot that has expired.
std::optional<SnapshotRecord> Branch::latest_snapshot(const Patience& patience) const {
  const auto hint = parse_number<std::int32_t>(
      trim(storage->read(folder + "/snapshot/LATEST", patience).value_or("")));
  if (hint && !snapshot(std::int64_t{*hint} + 1, patience)) {
    if (auto hinted = snapshot(*hint, patience)) return hinted;
  }
  const std::vector<std::int64_t> ids = numbers_of(*this, "snapshot", patience);
  if (hint && (ids.empty() || ids.back() < *hint))
    lake::throw_damaged(folder + "/snapshot/LATEST", "the snapshot that it names is missing");
  return ids.empty() ? std::nullopt : snapshot(ids.back(), patience);
}

std::optional<SnapshotRecord> Branch::snapshot_as_of(UnixMillis time,
                                                     const Patience& patience) const {
  const std::vector<std::int64_t> ids = numbers_of(*this, "snapshot", patience);
  const auto later = std::ranges::partition_point(ids, [&](std::int64_t id) {
    const std::optional<SnapshotRecord> record = snapshot(id, patience);
    return !record || record->time <= time;
  });
  return later == ids.begin() ? std::nullopt : snapshot(*std::prev(later), patience);
}

std::optional<SnapshotRecord> Branch::tagged(const std::string& tag,
                                             const Patience& patience) const {
  if (!lake::is_plain_name(tag)) return std::nullopt;
  return read_snapshot(*this, fmt::format("{}/tag/tag-{}", folder, tag), patience);
}

}  // namespace millrace::paimon
