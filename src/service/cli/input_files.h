#pragma once

#include <iosfwd>
#include <string>

// The files that people name on the command line. Each throws Error, with the file's name.
namespace millrace::cli {

// Without a byte-order mark. Refuses UTF-16.
std::string read_text(std::istream& in, const std::string& name);
std::string read_text_file(const std::string& path);
// Its first line.
std::string read_password_file(const std::string& path);

}  // namespace millrace::cli
