#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

// Transactions by their global ids, which mean the same on every server that has them.
//
// MySQL numbers them for each origin, a server's UUID with an optional tag, and a set may have
// gaps. MariaDB numbers them for each domain, and names only the last, with the server that wrote
// it.
class GtidSet {
 public:
  using Intervals = std::map<std::uint64_t, std::uint64_t>;  // first to last, neither touching
  struct Last {
    std::uint32_t server = 0;
    std::uint64_t number = 0;
    bool operator==(const Last&) const = default;
  };

  // As either server prints it. Nothing if it is malformed.
  static std::optional<GtidSet> parse(std::string_view text);
  std::string to_string() const;

  // `origin` is "uuid" or "uuid:tag", in lower case.
  void add(const std::string& origin, std::uint64_t first, std::uint64_t last);
  void set_last(std::uint32_t domain, Last last) { domains_[domain] = last; }

  bool contains(const std::string& origin, std::uint64_t first, std::uint64_t last) const;
  bool contains(const GtidSet& other) const;

  const std::map<std::string, Intervals>& origins() const { return origins_; }
  const std::map<std::uint32_t, Last>& domains() const { return domains_; }
  bool operator==(const GtidSet&) const = default;

 private:
  bool parse_mysql(std::string_view text);
  bool parse_mariadb(std::string_view text);

  std::map<std::string, Intervals> origins_;
  std::map<std::uint32_t, Last> domains_;
};

}  // namespace millrace
