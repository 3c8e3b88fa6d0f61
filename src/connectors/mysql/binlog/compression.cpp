#include "connectors/mysql/binlog/compression.h"

#include <zlib.h>
#include <zstd.h>

#include <memory>

#include "connectors/mysql/binlog/event.h"
#include "core/byte_reader.h"

namespace millrace::mysql_source {
namespace {

// No server writes a larger event.
constexpr std::size_t kEventBytesMax = (std::size_t{1} << 30U) + 65536;

[[noreturn]] void throw_bad_compression() {
  throw Error(Reason::kBadLog, "a compressed binlog event cannot be unpacked.");
}

// Returns what is left: less than one event.
std::string_view take_whole_events(std::string_view bytes,
                                   const std::function<void(std::string_view)>& take_event) {
  while (bytes.size() >= kEventHeaderBytes) {
    const std::size_t length = event_length(bytes);
    if (length < kEventHeaderBytes || length > kEventBytesMax) throw_bad_compression();
    if (length > bytes.size()) break;
    take_event(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return bytes;
}

void unpack_zstd(std::string_view compressed,
                 const std::function<void(std::string_view)>& take_event) {
  constexpr std::size_t kStepBytes = std::size_t{32} << 10U;
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_inBuffer input{compressed.data(), compressed.size(), 0};
  std::string unpacked;
  for (bool more = true; more;) {
    const std::size_t kept = unpacked.size();
    unpacked.resize(kept + kStepBytes);
    ZSTD_outBuffer output{unpacked.data(), unpacked.size(), kept};
    if (ZSTD_isError(ZSTD_decompressStream(context.get(), &output, &input)) != 0)
      throw_bad_compression();
    more = input.pos < input.size || output.pos == output.size;
    unpacked.resize(output.pos);
    unpacked.erase(0, unpacked.size() - take_whole_events(unpacked, take_event).size());
  }
  if (!unpacked.empty()) throw_bad_compression();
}

}  // namespace

void inflate_event(std::string_view compressed, std::string& out) {
  ByteReader in(compressed);
  const unsigned heading = in.byte();  // a set bit, the algorithm, and the size of the length
  const std::size_t size = in.big_endian(heading & 0x07U);
  if ((heading & 0xf0U) != 0x80U || size > kEventBytesMax) throw_bad_compression();
  out.resize(size);
  uLongf written = size;
  if (uncompress(reinterpret_cast<Bytef*>(out.data()), &written,
                 reinterpret_cast<const Bytef*>(in.rest().data()), in.rest().size()) != Z_OK ||
      written != size) {
    throw_bad_compression();
  }
}

void unpack_payload(std::string_view body,
                    const std::function<void(std::string_view)>& take_event) {
  constexpr std::uint64_t kAlgorithmField = 2;
  constexpr std::uint64_t kZstd = 0;
  constexpr std::uint64_t kUncompressed = 255;
  ByteReader in(body);
  std::uint64_t algorithm = kUncompressed;
  while (const std::uint64_t field = in.packed_integer()) {
    ByteReader value(in.take(in.packed_integer()));
    if (field == kAlgorithmField) algorithm = value.packed_integer();
  }
  if (algorithm == kZstd) return unpack_zstd(in.rest(), take_event);
  if (algorithm != kUncompressed || !take_whole_events(in.rest(), take_event).empty()) {
    throw_bad_compression();
  }
}

}  // namespace millrace::mysql_source
