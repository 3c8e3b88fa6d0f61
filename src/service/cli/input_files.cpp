#include "service/cli/input_files.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>

#include "core/error.h"
#include "core/text.h"

namespace millrace::cli {

std::string read_text(std::istream& in, const std::string& name) {
  const std::string text(std::istreambuf_iterator<char>(in), {});
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2) {
    throw Error(Reason::kInvalid, "{} is UTF-16. Save it as UTF-8.", name);
  }
  return std::string(without_byte_order_mark(text));
}

std::string read_text_file(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw Error(Reason::kInvalid, "cannot read {}: it is a folder.", path);
  }
  std::ifstream in(path, std::ios::binary);
  if (in) return read_text(in, path);
  throw Error(Reason::kNotFound, "cannot read {}: {}.", path,
              std::generic_category().message(errno));
}

std::string read_password_file(const std::string& path) {
  return std::string(first_line(read_text_file(path)));
}

}  // namespace millrace::cli
