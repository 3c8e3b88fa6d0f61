#include "connectors/lake/storage.h"

#include <sys/stat.h>

#include "connectors/lake/paths.h"
#include "core/endpoint.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/files.h"

namespace millrace::lake {
namespace {

[[noreturn]] void throw_missing(std::string_view path) {
  throw Error(
      Reason::kDestinationError,
      "the file {} is missing. If the table has changed since it was cached, run REFRESH TABLE. If "
      "the file is lost and a job writes the table, drop the table and run RESYNC JOB.",
      path);
}

}  // namespace

std::string Storage::read_needed(const std::string& path, const Patience& patience) {
  std::optional<std::string> bytes = read(path, patience);
  if (!bytes) throw_missing(path);
  return *std::move(bytes);
}

Descriptor Storage::open_needed(const std::string& path, const Patience& patience) {
  Descriptor file = open(path, patience);
  if (!file) throw_missing(path);
  return file;
}

void Storage::throw_outside(std::string_view path) const {
  throw Error(Reason::kDestinationDenied,
              "the path {} leads outside the warehouse {}, and is not opened.",
              on_one_line(to_valid_utf8(path)), root_);
}

std::shared_ptr<Storage> open_storage(std::string_view root, const Properties& properties) {
  std::string plain = normalized(root);
  if (plain.starts_with("file:///")) return open_local_storage(std::move(plain));
  if (plain.starts_with("s3://")) return open_s3_storage(std::move(plain), properties);
  throw Error(
      Reason::kInvalid,
      R"("warehouse" is '{}'. Give a folder such as file:///data/lake or s3://bucket/lake.)",
      mask_url(root));
}

std::string read_all(const Descriptor& file, const std::string& path) {
  constexpr off_t kFileBytesMax = off_t{1} << 30U;
  struct stat facts {};
  if (::fstat(file.get(), &facts) != 0) throw_file_error("read", path);
  if (facts.st_size > kFileBytesMax) throw_unreadable(path, "more than 1 GB of metadata");
  std::string bytes(facts.st_size, '\0');
  for (off_t done = 0; done < facts.st_size;) {
    const ssize_t count = ::pread(file.get(), bytes.data() + done, facts.st_size - done, done);
    if (count == 0) throw_damaged(path, "it shrank while it was read");
    if (count < 0) throw_file_error("read", path);
    done += count;
  }
  return bytes;
}

void throw_damaged(std::string_view path, std::string_view fault) {
  throw Error(Reason::kDamaged, "the file {} is damaged: {}.", path,
              on_one_line(to_valid_utf8(fault)));
}

void throw_unreadable(std::string_view path, std::string_view feature) {
  throw Error(Reason::kInvalid, "{} uses {}, which Millrace cannot read.", path, feature);
}

}  // namespace millrace::lake
