#include "stats/sketch.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "core/error.h"

namespace millrace::stats {

// The hashes are grouped by their highest byte, and only the lowest groups need sorting.
void DistinctSketch::add(std::span<const std::uint32_t> hashes) {
  constexpr unsigned kShift = 24;
  std::vector<std::uint32_t> places((UINT32_MAX >> kShift) + 1);
  for (const std::uint32_t hash : hashes) ++places[hash >> kShift];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  std::vector<std::uint32_t> grouped(hashes.size());
  for (const std::uint32_t hash : hashes) grouped[places[hash >> kShift]++] = hash;

  DistinctSketch added;
  std::vector<Entry>& entries = added.entries_;
  std::uint32_t begin = 0;
  for (const std::uint32_t end : places) {
    if (entries.size() >= kEntriesMax) break;
    const std::span group = std::span(grouped).subspan(begin, end - begin);
    std::ranges::sort(group);
    for (const std::uint32_t hash : group) {
      if (entries.empty() || entries.back().hash != hash) entries.push_back({hash, 0});
      ++entries.back().count;
    }
    begin = end;
  }
  merge(added);
}

void DistinctSketch::merge(const DistinctSketch& other) {
  std::vector<Entry> both(entries_.size() + other.entries_.size());
  std::ranges::merge(entries_, other.entries_, both.begin(), {}, &Entry::hash, &Entry::hash);
  entries_.clear();
  for (const Entry& entry : both) {
    if (!entries_.empty() && entries_.back().hash == entry.hash) {
      std::uint32_t& count = entries_.back().count;
      count += std::min(entry.count, UINT32_MAX - count);
    } else if (entries_.size() < kEntriesMax) {
      entries_.push_back(entry);
    } else {
      break;
    }
  }
}

double DistinctSketch::estimate(double sampled_share) const {
  if (entries_.empty()) return 0;
  const auto kept = static_cast<double>(entries_.size());
  const double seen =
      entries_.size() < kEntriesMax ? kept : (kept - 1) * 0x1p32 / (entries_.back().hash + 1.0);
  double values = 0;
  double lone_values = 0;
  for (const Entry& entry : entries_) {
    values += entry.count;
    lone_values += entry.count == 1 ? 1 : 0;
  }
  // Haas and Stokes's first-order jackknife: the more values came just once, the more were missed.
  return seen / (1 - (1 - sampled_share) * lone_values / values);
}

static_assert(std::endian::native == std::endian::little, "the stored form is little-endian");

std::string DistinctSketch::encode() const {
  std::string bytes(entries_.size() * sizeof(Entry), '\0');
  if (!bytes.empty()) std::memcpy(bytes.data(), entries_.data(), bytes.size());
  return bytes;
}

DistinctSketch DistinctSketch::decode(std::string_view bytes) {
  if (bytes.size() % sizeof(Entry) != 0 || bytes.size() > kEntriesMax * sizeof(Entry)) {
    throw Error(Reason::kDamaged, "a sketch cannot have {} bytes.", bytes.size());
  }
  DistinctSketch sketch;
  sketch.entries_.resize(bytes.size() / sizeof(Entry));
  if (!bytes.empty()) std::memcpy(sketch.entries_.data(), bytes.data(), bytes.size());
  return sketch;
}

}  // namespace millrace::stats
