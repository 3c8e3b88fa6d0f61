#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/mysql/values/values.h"

namespace millrace::mysql_source {

// What a column's stored bytes mean. The letters are stored with a job, so they must not change.
enum class Form : char {
  kSigned = 'i',
  kUnsigned = 'u',
  kBits = 'b',
  kYear = 'y',
  kShortYear = 'Y',
  kDecimal = 'd',
  kReal = 'r',
  kRealWithoutNegativeZero = 'R',  // MariaDB prints that as 0
  kTemporal = 't',
  kText = 's',
  kBytes = 'x',
  kTextLabels = 'l',
  kBinaryLabels = 'L',
  kJson = 'j',
  kUuid = 'U',
  kInet4 = '4',
  kInet6 = '6',
};

// The content of Column::encoding.
struct Encoding {
  Form form = Form::kBytes;
  LoggedType logged{};
  std::string charset{};
  std::string collation{};
  std::vector<std::string> labels{};  // of an ENUM or a SET

  static Encoding parse(std::string_view text);
  std::string to_string() const;

  // Whether the values are whole numbers that may pass the largest integer, and so travel as text.
  bool is_wide_integer() const;
  ValueKind value_kind() const;
};

}  // namespace millrace::mysql_source
