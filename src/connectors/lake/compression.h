#pragma once

#include <string>
#include <string_view>

// `path` is for errors. Each refuses to give more than a few hundred megabytes.
namespace millrace::lake {

std::string inflated(std::string_view bytes, bool is_gzip, std::string_view path);
std::string deflated(std::string_view bytes);
std::string from_snappy(std::string_view bytes, std::string_view path);
std::string from_zstd(std::string_view bytes, std::string_view path);

unsigned long crc32_of(std::string_view bytes);

}  // namespace millrace::lake
