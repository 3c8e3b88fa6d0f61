#include "connectors/lake/paths.h"

#include <algorithm>
#include <filesystem>

#include "core/text.h"

namespace millrace::lake {

std::string normalized(std::string_view path) {
  std::string scheme = path.starts_with('/') ? "file" : "";
  if (const std::size_t colon = path.find(":/"); colon < path.find('/')) {
    scheme = to_lower(path.substr(0, colon));
    path.remove_prefix(colon + (path.substr(colon).starts_with("://") ? 3 : 1));
  }
  if (scheme == "s3a" || scheme == "s3n") scheme = "s3";
  std::string rest = std::filesystem::path(path).lexically_normal().string();
  if (rest.ends_with('/')) rest.pop_back();
  return scheme.empty() ? rest : scheme + "://" + rest;
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string path_identity(std::string_view path) {
  std::string plain = normalized(path);
  const std::size_t colon = plain.find("://");
  if (colon == std::string::npos || plain.starts_with("s3:")) return plain;
  return plain.substr(std::min(plain.find('/', colon + 3), plain.size()));
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_plain_name(std::string_view name) {
  constexpr std::size_t kNameBytesMax = 255;
  const auto is_odd = [](unsigned char c) {
    return c < ' ' ||
           std::string_view("/\\?#%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  return !name.empty() && name.size() <= kNameBytesMax && !name.starts_with('.') &&
         std::ranges::none_of(name, is_odd) && is_utf8(name);
}

}  // namespace millrace::lake
