#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "base/flat_array.hpp"

namespace vmcore {

/// Keeps what threads hand in, block by block and in no order, in FlatArrays.
template <class T>
class BlockList {
 public:
  /// The copy stays where it is for as long as the list lives.
  std::span<T> add(std::span<const T> items) {
    const std::span<T> block = allocate(items.size());
    std::ranges::copy(items, block.begin());
    return block;
  }

  const std::vector<std::span<T>>& blocks() const { return blocks_; }
  std::uint64_t size() const { return size_; }
  void clear() {
    blocks_ = {};
    slabs_.clear();
    size_ = 0;
  }

  /// A block of zeros.
  std::span<T> allocate(std::size_t count) {
    constexpr std::size_t kLargestSlab = (16U << 20) / sizeof(T);
    const std::scoped_lock lock(mutex_);
    if (slabs_.empty() || count > slabs_.back().size() - used_) {
      slabs_.emplace_back(std::max<std::size_t>(count, std::min(size_, kLargestSlab)));
      used_ = 0;
    }
    used_ += count;
    size_ += count;
    return blocks_.emplace_back(slabs_.back().data() + used_ - count, count);
  }

 private:
  std::mutex mutex_;
  std::vector<FlatArray<T>> slabs_;
  std::size_t used_ = 0;  // of the last slab
  std::vector<std::span<T>> blocks_;
  std::uint64_t size_ = 0;
};

}  // namespace vmcore
