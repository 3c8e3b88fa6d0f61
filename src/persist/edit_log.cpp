#include "persist/edit_log.h"

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/byte_reader.h"
#include "core/byte_writer.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/failpoint.h"

namespace millrace {
namespace {

constexpr const char* kLogName = "edits.log";
constexpr const char* kNextLogName = "edits.next";
constexpr std::string_view kMagic = "millrace edit log ";
constexpr int kLogFormat = 1;
constexpr std::size_t kEditBytesPerImageMin = std::size_t{256} << 10U;

// A frame: the payload's length, that length's checksum, the payload's checksum, the payload.
constexpr std::size_t kWordBytes = 4;
constexpr std::size_t kFrameHeaderBytes = 3 * kWordBytes;

std::string word(std::uint64_t number) {
  std::string bytes;
  append_little_endian(bytes, number, kWordBytes);
  return bytes;
}

std::string checksum(std::string_view bytes) {
  return word(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string frame(const std::string& payload) {
  const std::string length = word(payload.size());
  return length + checksum(length) + checksum(payload) + payload;
}

// The payload of the frame that `bytes` starts with, if it is whole and sound.
std::optional<std::string_view> unframe(std::string_view bytes) {
  if (bytes.size() < kFrameHeaderBytes ||
      checksum(bytes.substr(0, kWordBytes)) != bytes.substr(kWordBytes, kWordBytes)) {
    return std::nullopt;
  }
  const std::size_t length = ByteReader(bytes).little_endian(kWordBytes);
  const std::string_view payload = bytes.substr(kFrameHeaderBytes, length);
  if (payload.size() != length || checksum(payload) != bytes.substr(2 * kWordBytes, kWordBytes)) {
    return std::nullopt;
  }
  return payload;
}

// Each sync follows one frame, so a crash can tear only the last.
bool is_torn_tail(std::string_view bytes) {
  for (; !bytes.empty(); bytes.remove_prefix(1)) {
    if (unframe(bytes)) return false;
  }
  return true;
}

class FileEditLog final : public EditLog {
 public:
  explicit FileEditLog(Folder& folder) : folder_(folder) {}

  Contents recover() override {
    Contents contents;
    const std::optional<std::string> file = folder_.read(kLogName);
    if (!file) return contents;
    std::string_view rest = after_heading(*file);
    const auto image = unframe(rest);
    if (!image) throw_damaged(file->size() - rest.size());
    contents.image = *image;
    rest.remove_prefix(kFrameHeaderBytes + image->size());
    while (auto payload = unframe(rest)) {
      rest.remove_prefix(kFrameHeaderBytes + payload->size());
      while (!payload->empty()) {
        const std::string& edit =
            contents.edits.emplace_back(payload->substr(0, payload->find('\n')));
        payload->remove_prefix(std::min(payload->size(), edit.size() + 1));
      }
    }
    if (!is_torn_tail(rest)) throw_damaged(file->size() - rest.size());
    return contents;
  }

  bool needs_image() const override {
    return !file_ || edit_bytes_ > std::max(kEditBytesPerImageMin, image_bytes_);
  }

  void append(const std::vector<std::string>& edits) override {
    const std::string bytes = frame(join(edits, "\n"));
    std::unique_ptr<AppendFile> file = std::move(file_);  // and so lost if anything fails
    file->append(bytes);
    failpoint("edit-log.appended");
    file->sync();
    failpoint("edit-log.synced");
    file_ = std::move(file);
    edit_bytes_ += bytes.size();
  }

  void replace(const std::string& image) override {
    file_.reset();
    std::unique_ptr<AppendFile> file = folder_.create(kNextLogName);
    file->append(fmt::format("{}{}\n{}", kMagic, kLogFormat, frame(image)));
    file->sync();
    failpoint("edit-log.image-written");
    folder_.rename(kNextLogName, kLogName);
    failpoint("edit-log.image-renamed");
    file_ = std::move(file);
    image_bytes_ = image.size();
    edit_bytes_ = 0;
  }

 private:
  std::string_view after_heading(std::string_view file) const {
    const std::size_t end = file.find('\n');
    if (!file.starts_with(kMagic) || end == std::string_view::npos) throw_damaged(0);
    const auto format = parse_number<int>(file.substr(kMagic.size(), end - kMagic.size()));
    if (!format || *format < 1) throw_damaged(kMagic.size());
    require_known_format(folder_.describe(kLogName), *format, kLogFormat);
    return file.substr(end + 1);
  }

  [[noreturn]] void throw_damaged(std::size_t offset) const {
    throw Error(Reason::kDamaged,
                "{} is damaged at byte {}. Restore the data folder from a backup.",
                folder_.describe(kLogName), offset);
  }

  Folder& folder_;
  std::unique_ptr<AppendFile> file_;
  std::size_t image_bytes_ = 0;
  std::size_t edit_bytes_ = 0;
};

}  // namespace

std::unique_ptr<EditLog> open_edit_log(Folder& folder) {
  return std::make_unique<FileEditLog>(folder);
}

}  // namespace millrace
