#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace millrace {

// An array that grows by `realloc`, which moves a large one's pages. A vector would copy them, and
// hold them twice meanwhile.
template <typename Item>
class GrowingBuffer {
 public:
  static_assert(std::is_trivially_copyable_v<Item>);

  GrowingBuffer() = default;
  GrowingBuffer(const GrowingBuffer& other) { append({other.data(), other.size_}); }
  GrowingBuffer(GrowingBuffer&& other) noexcept { swap(other); }
  GrowingBuffer& operator=(GrowingBuffer other) noexcept {
    swap(other);
    return *this;
  }
  ~GrowingBuffer() { std::free(items_); }

  // Not null once anything was appended, even if that was empty.
  const Item* data() const { return items_; }
  std::size_t size() const { return size_; }
  void clear() { size_ = 0; }

  // Adds items for the caller to fill in.
  Item* extend(std::size_t count) {
    if (count >= capacity_ - size_) grow(count);
    return items_ + std::exchange(size_, size_ + count);
  }
  // Not ranges::copy, which GCC 12 makes a loop over single items.
  void append(std::span<const Item> items) {
    std::copy_n(items.data(), items.size(), extend(items.size()));
  }

 private:
  void swap(GrowingBuffer& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[gnu::noinline]] void grow(std::size_t count) {
    constexpr std::size_t kSpareMin = 16;
    const std::size_t capacity = std::max(capacity_ * 2, size_ + count + kSpareMin);
    void* moved = std::realloc(items_, capacity * sizeof(Item));
    if (moved == nullptr) throw std::bad_alloc();
    items_ = static_cast<Item*>(moved);
    capacity_ = capacity;
  }

  Item* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace millrace
