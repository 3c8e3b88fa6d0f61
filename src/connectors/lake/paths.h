#pragma once

#include <string>
#include <string_view>

// The addresses of files, as lake tables record them. They are not percent-encoded.
namespace millrace::lake {

// One spelling for each place: "file:///a/b", "s3://bucket/a/b", or a relative "a/b".
std::string normalized(std::string_view path);

// Both must be normalized. A folder is within itself.
bool is_within(std::string_view path, std::string_view folder);

// What a delete file's entry and a manifest's have in common when they mean the same file. Some
// writers name the file system's server in only one of them.
std::string path_identity(std::string_view path);

std::string_view file_name(std::string_view path);

// Whether it can be one step of a path, for every engine that may read it.
bool is_plain_name(std::string_view name);

}  // namespace millrace::lake
