#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace vmcore {

/// The limit of a list that is to be complete.
inline constexpr std::uint64_t kAll = std::numeric_limits<std::uint64_t>::max();

/// The first `top` of `items`.
template <class T>
std::span<const T> first_of(const std::vector<T>& items, std::uint64_t top) {
  return std::span(items).first(std::min<std::uint64_t>(top, items.size()));
}

/// Counts items and keeps the `top` with the lowest addresses, in memory proportional to `top`.
template <class T>
class LowestAddresses {
 public:
  explicit LowestAddresses(std::uint64_t top) : top_(top) {}

  void add(T item) {
    ++count_;
    items_.push_back(std::move(item));
    if (items_.size() / 2 > top_) trim();
  }

  void absorb(LowestAddresses&& other) {
    count_ += other.count_;
    std::ranges::move(other.items_, std::back_inserter(items_));
    other.items_ = {};
  }

  std::uint64_t count() const { return count_; }

  std::vector<T> take_sorted() {
    if (items_.size() > top_) trim();
    std::ranges::sort(items_, {}, &T::address);
    return std::move(items_);
  }

 private:
  void trim() {
    const auto cut = items_.begin() + static_cast<std::ptrdiff_t>(top_);
    std::ranges::nth_element(items_, cut, {}, &T::address);
    items_.erase(cut, items_.end());
  }

  std::uint64_t top_;
  std::uint64_t count_ = 0;
  std::vector<T> items_;
};

}  // namespace vmcore
