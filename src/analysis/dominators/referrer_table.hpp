#pragma once

#include <array>

#include "analysis/dominators/node.hpp"
#include "base/block_list.hpp"
#include "base/prefetch.hpp"

namespace vmcore {

struct NodeLink {
  Node from = kTop;
  Node to = kTop;
  bool operator==(const NodeLink&) const = default;
};

/// All strong references, by their targets. Most objects have one referrer, which takes 4 bytes.
struct ReferrerTable {
  explicit ReferrerTable(std::uint32_t objects) : first(std::size_t{objects} + 1) {}

  FlatArray<Node> first;  ///< by node: any one of its referrers, or else kTop
  BlockList<NodeLink> others;
};

/// One thread's way to fill a ReferrerTable.
class ReferrerWriter {
 public:
  explicit ReferrerWriter(ReferrerTable& table) : table_(table) {}

  void prefetch(Node target) const { load_early(&table_.first[target]); }

  void add(NodeLink reference) {
    if (reference.from == reference.to) return;
    Node known = table_.first.peek(reference.to);
    if (known == kTop &&
        table_.first.shared(reference.to).compare_exchange_strong(known, reference.from))
      return;
    // A huge array may refer to the same few objects throughout.
    NodeLink& recent = recent_[reference.to % recent_.size()];
    if (known == reference.from || recent == reference) return;
    others_[count_] = recent = reference;
    if (++count_ == others_.size()) flush();
  }

  /// Must follow the last add().
  void flush() {
    if (count_ != 0) table_.others.add(std::span(others_).first(count_));
    count_ = 0;
  }

 private:
  ReferrerTable& table_;
  std::array<NodeLink, 512> recent_{};
  std::array<NodeLink, 8192> others_{};
  std::size_t count_ = 0;
};

}  // namespace vmcore
