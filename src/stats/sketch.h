#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::stats {

// Counts distinct values by keeping the smallest hashes, each with how often it came. Those are a
// fair sample of the distinct values, so they also tell how many a sample of rows has missed.
class DistinctSketch {
 public:
  static constexpr std::size_t kEntriesMax = 256;  // for an error of about 6%

  // They must be evenly spread. Many at once cost far less than each alone.
  void add(std::span<const std::uint32_t> hashes);
  // Gives what one sketch of both inputs would have been.
  void merge(const DistinctSketch& other);
  // The distinct values among all rows, if a random `sampled_share` of them was added.
  double estimate(double sampled_share) const;

  std::string encode() const;
  // Throws kDamaged.
  static DistinctSketch decode(std::string_view bytes);

  bool operator==(const DistinctSketch&) const = default;

 private:
  struct Entry {
    std::uint32_t hash;
    std::uint32_t count;
    bool operator==(const Entry&) const = default;
  };
  std::vector<Entry> entries_;  // by hash
};

}  // namespace millrace::stats
