#pragma once

#include <array>
#include <utility>

#include "analysis/dominators/node.hpp"
#include "base/flat_array.hpp"
#include "base/prefetch.hpp"

namespace vmcore {

/// By node, in words.
struct RetainedWords {
  FlatArray<std::uint32_t> low;
  FlatArray<std::uint16_t> high;  ///< empty for a heap of under 32 GiB
};

/// Adds up the sizes under each node, with objects coming in any order and from any thread. The
/// last size to reach a node takes its total on to the dominator.
class RetainedSums {
 public:
  RetainedSums(std::span<const Node> dominators, std::uint64_t heap_bytes, unsigned jobs);

  /// Must follow the last flush().
  RetainedWords take() { return std::move(words_); }

  /// One thread's way to add.
  class alignas(64) Adder {
   public:
    explicit Adder(RetainedSums& sums) : sums_(&sums) {}

    /// Once for each node that is reached.
    void add(Node node, std::uint64_t bytes);
    void flush();

   private:
    struct Delivery {
      Node node = kTop;
      std::uint32_t count = 0;
      std::uint64_t words = 0;
    };

    /// Returns what is then due to the node's dominator, which may be nothing.
    Delivery deliver(Delivery delivery);

    RetainedSums* sums_;
    /// What siblings bring is gathered here, while their dominator's memory is loaded.
    std::array<Delivery, 256> waiting_{};
  };

 private:
  std::span<const Node> dominators_;
  FlatArray<std::uint32_t> awaited_;  // by node: how many of itself and its children, less one
  RetainedWords words_;
};

inline void RetainedSums::Adder::add(Node node, std::uint64_t bytes) {
  Delivery next{node, 1, bytes / sizeof(std::uint64_t)};
  // Most objects are leaves.
  if (sums_->awaited_.shared(node).load(std::memory_order_acquire) == 0) next = deliver(next);
  while (next.count != 0) {
    Delivery& place = waiting_[next.node % waiting_.size()];
    if (place.node == next.node) {
      place.count += next.count;
      place.words += next.words;
      return;
    }
    load_early(&sums_->awaited_[next.node]);
    load_early(&sums_->words_.low[next.node]);
    load_early(&sums_->dominators_[next.node]);
    next = std::exchange(place, next);
    if (next.count != 0) next = deliver(next);
  }
}

inline RetainedSums::Adder::Delivery RetainedSums::Adder::deliver(Delivery delivery) {
  const Node node = delivery.node;
  auto& [low, high] = sums_->words_;
  const std::atomic_ref awaited = sums_->awaited_.shared(node);
  std::uint64_t words = delivery.words;
  // No other thread can touch a node for which this one has all that is missing.
  if (awaited.load(std::memory_order_acquire) != delivery.count - 1) {
    const std::uint64_t before = low.shared(node).fetch_add(static_cast<std::uint32_t>(words));
    if (const std::uint64_t carry = (before + words) >> 32; carry != 0 && high.size() != 0)
      high.shared(node) += carry;
    if (awaited.fetch_sub(delivery.count) != delivery.count - 1) return {};
    words = 0;
  }
  words += low[node];
  if (high.size() != 0) {
    words += std::uint64_t{high[node]} << 32;
    high[node] = words >> 32;
  }
  low[node] = words;
  return {sums_->dominators_[node], node != kTop ? 1U : 0U, words};
}

}  // namespace vmcore
