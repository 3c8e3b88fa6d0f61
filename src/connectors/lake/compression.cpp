#include "connectors/lake/compression.h"

#include <snappy.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <memory>

#include "connectors/lake/storage.h"

namespace millrace::lake {
namespace {

constexpr std::size_t kUnpackedBytesMax = std::size_t{256} << 20U;
constexpr int kGzipWindow = MAX_WBITS + 16;

void make_room(std::string& out, std::string_view path) {
  constexpr std::size_t kFirstBytes = 16384;
  if (out.size() >= kUnpackedBytesMax) throw_unreadable(path, "a block of more than 256 MB");
  out.resize(std::max(kFirstBytes, out.size() * 2));
}

void aim(z_stream& stream, std::string& out) {
  stream.next_out = reinterpret_cast<Bytef*>(out.data()) + stream.total_out;
  stream.avail_out = static_cast<uInt>(out.size() - stream.total_out);
}

z_stream stream_over(std::string_view bytes) {
  return {.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
          .avail_in = static_cast<uInt>(bytes.size())};
}

}  // namespace

std::string inflated(std::string_view bytes, bool is_gzip, std::string_view path) {
  z_stream stream = stream_over(bytes);
  if (inflateInit2(&stream, is_gzip ? kGzipWindow : -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&stream, inflateEnd);
  std::string out;
  for (int result = Z_OK; result != Z_STREAM_END;) {
    if (stream.avail_out == 0) make_room(out, path);
    aim(stream, out);
    result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) throw_damaged(path, "a block cannot be inflated");
  }
  out.resize(stream.total_out);
  return out;
}

std::string deflated(std::string_view bytes) {
  constexpr int kMemoryLevel = 8;
  z_stream stream = stream_over(bytes);
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ender(&stream, deflateEnd);
  std::string out(deflateBound(&stream, bytes.size()), '\0');
  aim(stream, out);
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  return out;
}

std::string from_snappy(std::string_view bytes, std::string_view path) {
  std::size_t size = 0;
  std::string out;
  if (!snappy::GetUncompressedLength(bytes.data(), bytes.size(), &size) ||
      size > kUnpackedBytesMax || !snappy::Uncompress(bytes.data(), bytes.size(), &out)) {
    throw_damaged(path, "a block is not Snappy");
  }
  return out;
}

std::string from_zstd(std::string_view bytes, std::string_view path) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string out;
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  std::size_t done = 0;
  for (std::size_t left = 1; left != 0 || in.pos < in.size;) {
    if (done == out.size()) make_room(out, path);
    ZSTD_outBuffer room{out.data(), out.size(), done};
    left = ZSTD_decompressStream(context.get(), &room, &in);
    done = room.pos;
    const bool is_cut_short = left != 0 && in.pos == in.size && done < out.size();
    if (ZSTD_isError(left) != 0 || is_cut_short) throw_damaged(path, "a block is not Zstandard");
  }
  out.resize(done);
  return out;
}

unsigned long crc32_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace millrace::lake
