// A vector of plain values for what may grow very large. Growing moves pages instead of copying
// them, and the pages are huge, because faulting in small ones would take a fast search longer than
// filling them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace kiai {

// Aligned to a cache line. From the size of a huge page on, it comes straight from the system.
class GrowingBlock {
 public:
  GrowingBlock() = default;
  explicit GrowingBlock(std::size_t bytes);
  GrowingBlock(GrowingBlock&& other) noexcept { *this = std::move(other); }
  GrowingBlock& operator=(GrowingBlock&& other) noexcept;
  ~GrowingBlock();

  void* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  // To at least `least_bytes`. Keeps the content, but may move it.
  void grow(std::size_t least_bytes);

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

template <class T>
  requires std::is_trivially_copyable_v<T>
class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept { *this = std::move(other); }
  Arena& operator=(Arena&& other) noexcept {
    block_ = std::move(other.block_);
    std::swap(size_, other.size_);
    return *this;
  }

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  T* data() { return static_cast<T*>(block_.data()); }
  const T* data() const { return static_cast<const T*>(block_.data()); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

  // Keeps the memory.
  void clear() { size_ = 0; }
  void push_back(T value) { *extend(1) = value; }
  // `values` lie elsewhere.
  void append(std::span<const T> values) { std::ranges::copy(values, extend(values.size())); }

 private:
  T* extend(std::size_t count) {
    if (const std::size_t bytes = (size_ + count) * sizeof(T); bytes > block_.bytes()) {
      block_.grow(bytes);
    }
    return data() + std::exchange(size_, size_ + count);
  }

  GrowingBlock block_;
  std::size_t size_ = 0;
};

}  // namespace kiai
