#pragma once

#include <algorithm>
#include <deque>

#include "base/flat_array.hpp"

namespace vmcore {

/// First in, first out, in FlatArrays, so that it may grow beyond memory.
template <class T>
class FlatQueue {
 public:
  bool empty() const { return size_ == 0; }

  void push(T item) {
    constexpr std::size_t kSmallest = 1U << 10;
    constexpr std::size_t kLargest = 1U << 20;
    if (slabs_.empty() || end_ == slabs_.back().size()) {
      slabs_.emplace_back(std::clamp(size_, kSmallest, kLargest));
      end_ = 0;
    }
    slabs_.back()[end_++] = item;
    ++size_;
  }

  T pop() {
    if (begin_ == slabs_.front().size()) {
      slabs_.pop_front();
      begin_ = 0;
    }
    --size_;
    return slabs_.front()[begin_++];
  }

  /// Takes the newest, for one that is used only as a stack.
  T pop_newest() {
    if (end_ == 0) {
      slabs_.pop_back();
      end_ = slabs_.back().size();
    }
    --size_;
    return slabs_.back()[--end_];
  }

 private:
  std::deque<FlatArray<T>> slabs_;
  std::size_t begin_ = 0;  // in the first slab
  std::size_t end_ = 0;    // in the last
  std::size_t size_ = 0;
};

}  // namespace vmcore
