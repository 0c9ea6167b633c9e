#include "analysis/leaks/accumulation_points.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/graph/object_index.hpp"
#include "vmcore/model/collections.hpp"

namespace vmcore {
namespace {

class AccumulationPointFinder {
 public:
  AccumulationPointFinder(const HeapGraph& graph, Findings& findings)
      : graph_(graph),
        tree_(graph.dominator_tree()),
        findings_(findings),
        least_bytes_(std::max<std::uint64_t>(tree_.reachable_bytes() / kSuspectParts, 1)) {
    collect_large_nodes();
  }

  AccumulationPoints find() {
    pass(kTop, kTop);
    while (!starts_.empty()) {
      const Order start = starts_.back();
      starts_.pop_back();
      descend(start);
    }
    return std::move(result_);
  }

 private:
  struct Large {
    std::uint32_t depth = 0;
    std::vector<Order> children;  // the large ones, largest first
  };

  std::uint64_t bytes(Order order) const { return tree_[order].retained_bytes; }

  /// Those far smaller than a suspect are kept too, to see a linked structure drain away.
  void collect_large_nodes() {
    constexpr std::uint32_t kDeepest = 256;
    const std::uint64_t floor = std::max<std::uint64_t>(least_bytes_ / 8, 1);
    large_[kTop] = {};
    for (Order order = 1; order <= tree_.last(); ++order) {
      if (bytes(order) < floor) continue;
      const auto above = large_.find(tree_.dominator(order));
      if (above == large_.end()) continue;
      if (above->second.depth == kDeepest) {
        cut_short_.insert(above->first);
        continue;
      }
      above->second.children.push_back(order);
      const std::uint32_t depth = above->second.depth + 1;
      large_[order].depth = depth;
    }
    for (auto& [order, node] : large_)
      std::ranges::stable_sort(node.children, std::greater(),
                               [&](Order each) { return bytes(each); });
  }

  /// Follows the child that holds most of the bytes, for as long as there is one.
  std::vector<Order> main_line(Order start) const {
    std::vector<Order> line{start};
    while (true) {
      const std::vector<Order>& children = large_.at(line.back()).children;
      if (children.empty() || bytes(children.front()) * 3 < bytes(line.back()) * 2) return line;
      line.push_back(children.front());
    }
  }

  bool is_collection(Order order) const {
    const Runtime& runtime = graph_.runtime();
    return collection_entries(runtime, runtime.classes()[tree_[order].class_id],
                              graph_.index().address_of(tree_[order].id), findings_)
        .has_value();
  }

  /// In a lopsided tree the line goes some way down before the bytes spread out.
  std::size_t top_of_tree(const std::vector<Order>& line) const {
    std::size_t top = line.size() - 1;
    for (std::size_t i = line.size(); i > 0 && !is_collection(line[i - 1]); --i) {
      if (tree_[line[i - 1]].class_id == tree_[line.back()].class_id) top = i - 1;
    }
    return top;
  }

  /// A line that loses its bytes bit by bit is a linked structure, whose head is the accumulation
  /// point.
  std::size_t pile_on(const std::vector<Order>& line) const {
    const auto keeps_half = [&](Order order) {
      return bytes(order) * 2 >= bytes(line.front()) && bytes(order) >= least_bytes_;
    };
    if (keeps_half(line.back()) && !cut_short_.contains(line.back())) return top_of_tree(line);
    const std::size_t last_large = std::ranges::count_if(line, keeps_half) - 1;
    const auto class_of = [&](Order order) { return tree_[order].class_id; };
    for (std::size_t i = 0; i < last_large; ++i) {
      // The class must still recur where the bytes drain, or a map of maps would count.
      const std::span rest = std::span(line).subspan(std::max(i + 1, last_large / 2));
      if (std::ranges::count(rest, class_of(line[i]), class_of) > 1) return i;
    }
    return last_large;
  }

  /// Whether the object merely holds a few large things of different purposes, as a class does.
  bool is_crossroads(Order order) const {
    // What several statics share is better named by its own class.
    if (graph_.runtime().classes()[tree_[order].class_id].name == "java.lang.Class") return true;
    std::uint64_t in_large_children = 0;
    for (const Order child : large_.at(order).children) {
      if (tree_[child].class_id == tree_[order].class_id) return false;
      if (bytes(child) >= least_bytes_) in_large_children += bytes(child);
    }
    return in_large_children * 2 >= bytes(order) &&
           !entries_of(graph_.runtime(), graph_.index().address_of(tree_[order].id), findings_);
  }

  void descend(Order start) {
    const std::vector<Order> line = main_line(start);
    const std::size_t point = pile_on(line);
    for (std::size_t i = 0; i < point; ++i) pass(line[i], line[i + 1]);
    if (point + 1 == line.size() && is_crossroads(line[point])) {
      pass(line[point], kTop);
    } else {
      result_.points.push_back(line[point]);
    }
  }

  void pass(Order order, Order followed) {
    result_.passed.push_back(order);
    for (const Order child : large_.at(order).children) {
      if (child != followed && bytes(child) >= least_bytes_) starts_.push_back(child);
    }
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  Findings& findings_;
  std::uint64_t least_bytes_;
  std::unordered_map<Order, Large> large_;
  std::set<Order> cut_short_;
  std::vector<Order> starts_;
  AccumulationPoints result_;
};

}  // namespace

AccumulationPoints find_accumulation_points(const HeapGraph& graph, Findings& findings) {
  return AccumulationPointFinder(graph, findings).find();
}

std::optional<std::uint64_t> entries_of(const Runtime& runtime, Address object,
                                        Findings& findings) {
  std::optional<std::uint64_t> entries;
  findings.attempt("a collection", [&] {
    const Object holder(runtime, object);
    entries = holder.java_class().is_array ? holder.length() : collection_size(holder);
  });
  return entries;
}

std::optional<std::uint64_t> collection_entries(const Runtime& runtime, const JavaClass& type,
                                                Address object, Findings& findings) {
  return type.is_array ? std::nullopt : entries_of(runtime, object, findings);
}

}  // namespace vmcore
