#include "connectors/mysql/binlog/spool.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "core/byte_reader.h"
#include "core/byte_writer.h"
#include "platform/failpoint.h"
#include "platform/files.h"
#include "platform/random.h"

namespace millrace::mysql_source {
namespace {

constexpr std::size_t kSpoolMemoryBytes = std::size_t{4} << 20U;
constexpr std::string_view kSpoolHeading = "millrace spool 2\n";
constexpr std::string_view kFirstSpoolHeading = "millrace spool 1\n";  // withheld nothing
constexpr std::size_t kEntryHeaderBytes = 9;                           // type, length, checksum

std::uint64_t entry_checksum(std::string_view body) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
}

}  // namespace

void Spool::clear() {
  if (buffer_.capacity() > 4 * kSpoolMemoryBytes) buffer_ = std::string();
  buffer_.clear();
  file_ = Descriptor();
  file_bytes_ = file_read_ = buffer_read_ = 0;
  reading_ = false;
}

void Spool::append(EventType type, std::string_view body) {
  buffer_ += static_cast<char>(type);
  append_little_endian(buffer_, body.size(), 4);
  append_little_endian(buffer_, entry_checksum(body), 4);
  buffer_ += body;
  if (buffer_.size() >= kSpoolMemoryBytes) spill();
}

void Spool::spill() {
  if (!file_) {
    make_folder(folder_);
    const std::filesystem::path path = folder_ / ("open-" + random_uid());
    file_ = Descriptor(
        ::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file_) throw_file_error("create", path);
    ::unlink(path.c_str());
  }
  write_all(file_, buffer_, folder_);
  file_bytes_ += buffer_.size();
  buffer_.clear();
}

void Spool::truncate(std::uint64_t size) {
  if (size < file_bytes_) {
    if (::ftruncate(file_.get(), static_cast<off_t>(size)) != 0)
      throw_file_error("write in", folder_);
    file_bytes_ = size;
  }
  buffer_.resize(size - file_bytes_);
}

std::string Spool::keep() {
  std::string name = "xa-" + random_uid();
  const auto kept = open_folder(folder_)->create(name);
  kept->append(kSpoolHeading);
  if (file_) spill();
  for (std::uint64_t left = size(); left > 0;) {
    const std::string_view piece = read(std::min<std::uint64_t>(left, kSpoolMemoryBytes));
    kept->append(piece);
    left -= piece.size();
  }
  kept->sync();
  sync_folder(folder_);
  failpoint("mysql-source.prepared-kept");
  clear();
  return name;
}

bool Spool::load(const std::string& name) {
  clear();
  const std::filesystem::path path = folder_ / name;
  file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file_ && errno == ENOENT) return false;
  if (!file_) throw_file_error("open", path);
  file_bytes_ = std::filesystem::file_size(path);
  reading_ = true;
  const std::string_view heading = read(kSpoolHeading.size());
  if (heading != kSpoolHeading && heading != kFirstSpoolHeading) {
    throw Error(Reason::kDamaged, "{} is damaged, or was written by a newer Millrace.",
                path.string());
  }
  return true;
}

// Gives less only at the end.
std::string_view Spool::read(std::size_t size) {
  if (buffer_.size() - buffer_read_ < size && file_read_ < file_bytes_) {
    buffer_.erase(0, std::exchange(buffer_read_, 0));
    std::size_t filled = buffer_.size();
    buffer_.resize(filled + std::min<std::uint64_t>(std::max(size, kSpoolMemoryBytes),
                                                    file_bytes_ - file_read_));
    while (filled < buffer_.size()) {
      const ssize_t count = ::pread(file_.get(), buffer_.data() + filled, buffer_.size() - filled,
                                    static_cast<off_t>(file_read_));
      if (count <= 0) throw_file_error("read a file in", folder_);
      filled += count;
      file_read_ += count;
    }
  }
  const std::string_view piece = std::string_view(buffer_).substr(buffer_read_, size);
  buffer_read_ += piece.size();
  return piece;
}

std::optional<Spool::Entry> Spool::next() {
  if (!std::exchange(reading_, true) && file_) spill();
  ByteReader header(read(kEntryHeaderBytes));
  if (header.empty()) return std::nullopt;
  const auto type = static_cast<EventType>(header.byte());
  const std::size_t size = header.little_endian(4);
  const std::uint64_t checksum = header.little_endian(4);
  const std::string_view body = read(size);
  if (file_ && entry_checksum(body) != checksum) {
    throw Error(Reason::kDamaged, "a file in {} is damaged. {}", folder_.string(),
                kCopyAgainRemedy);
  }
  return Entry{type, body};
}

}  // namespace millrace::mysql_source
