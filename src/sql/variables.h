#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.h"
#include "core/value.h"

namespace millrace::sql {

// One session's `@@variables`: Millrace's own, and those that MySQL drivers read and set.
// A name may have any case, and a scope such as `session.`; an unknown one is an Error.
class Variables {
 public:
  using Values = std::map<std::string, Value, std::less<>>;

  explicit Variables(std::string_view server_version);

  ValueView get(std::string_view name) const;
  // No value means the default. Returns a warning if the variable cannot have that value here.
  std::optional<std::string> set(std::string_view name, const std::optional<Value>& value);
  const Values& all() const { return values_; }

  Duration query_timeout() const;
  Duration write_timeout() const;
  Duration idle_timeout() const;
  std::int64_t select_limit() const { return get("sql_select_limit").as_integer(); }
  bool autocommit() const { return get("autocommit").as_integer() != 0; }

 private:
  Values values_;
};

}  // namespace millrace::sql
