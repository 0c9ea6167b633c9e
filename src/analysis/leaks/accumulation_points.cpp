#include "analysis/leaks/accumulation_points.hpp"

#include <algorithm>
#include <unordered_map>

#include <mutex>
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
        least_bytes_(std::max<std::uint64_t>(suspected_bytes(graph) / kSuspectParts, 1)) {
    collect_large_nodes();
  }

  AccumulationPoints find() {
    pass(kTop, kTop);
    while (!starts_.empty()) {
      const Node start = starts_.back();
      starts_.pop_back();
      descend(start);
    }
    return std::move(result_);
  }

 private:
  std::uint64_t bytes(Node node) const { return tree_.retained_bytes(node); }
  ClassId class_id_of(Node node) const { return class_of(graph_, node).id; }

  /// Those far smaller than a suspect are kept too, to see a linked structure drain away.
  void collect_large_nodes() {
    constexpr std::uint32_t kDeepest = 256;
    const std::uint64_t floor = std::max<std::uint64_t>(least_bytes_ / 8, 1);
    // Nearly all have one large child at most, as those of a long list do.
    FlatArray<Node> first_child(tree_.size());
    std::mutex mutex;
    std::unordered_multimap<Node, Node> more_children;
    for_each_range(tree_.size(), graph_.options().jobs, [&](Node first, Node end) {
      for (Node node = std::max(first, 1U); node < end; ++node) {
        if (bytes(node) < floor) continue;
        const Node above = tree_.dominator(node);
        if (Node none = kTop; first_child.shared(above).compare_exchange_strong(none, node))
          continue;
        const std::scoped_lock lock(mutex);
        more_children.emplace(above, node);
      }
    });
    for (std::vector<std::pair<Node, std::uint32_t>> pending{{kTop, 0}}; !pending.empty();) {
      const auto [node, depth] = pending.back();
      pending.pop_back();
      std::vector<Node>& children = large_children_[node];
      if (first_child[node] == kTop) continue;
      if (depth == kDeepest) {
        cut_short_.insert(node);
        continue;
      }
      children.push_back(first_child[node]);
      for (auto [each, end] = more_children.equal_range(node); each != end; ++each)
        children.push_back(each->second);
      std::ranges::sort(children,
                        [&](Node left, Node right) { return tree_.is_larger(left, right); });
      for (const Node child : children) pending.emplace_back(child, depth + 1);
    }
  }

  /// Follows the child that holds most of the bytes, for as long as there is one.
  std::vector<Node> main_line(Node start) const {
    std::vector<Node> line{start};
    while (true) {
      const std::vector<Node>& children = large_children_.at(line.back());
      if (children.empty() || bytes(children.front()) * 3 < bytes(line.back()) * 2) return line;
      line.push_back(children.front());
    }
  }

  bool is_collection(Node node) const {
    return collection_entries(graph_.runtime(), class_of(graph_, node), address_of(graph_, node),
                              findings_)
        .has_value();
  }

  /// In a lopsided tree the line goes some way down before the bytes spread out.
  std::size_t top_of_tree(const std::vector<Node>& line) const {
    std::size_t top = line.size() - 1;
    for (std::size_t i = line.size(); i > 0 && !is_collection(line[i - 1]); --i) {
      if (class_id_of(line[i - 1]) == class_id_of(line.back())) top = i - 1;
    }
    return top;
  }

  /// A line that loses its bytes bit by bit is a linked structure, whose head is the accumulation
  /// point.
  std::size_t pile_on(const std::vector<Node>& line) const {
    const auto keeps_half = [&](Node node) {
      return bytes(node) * 2 >= bytes(line.front()) && bytes(node) >= least_bytes_;
    };
    if (keeps_half(line.back()) && !cut_short_.contains(line.back())) return top_of_tree(line);
    const std::size_t last_large = std::ranges::count_if(line, keeps_half) - 1;
    std::vector<ClassId> classes(line.size());
    std::ranges::transform(line, classes.begin(), [&](Node node) { return class_id_of(node); });
    for (std::size_t i = 0; i < last_large; ++i) {
      // The class must still recur where the bytes drain, or a map of maps would count.
      const std::span rest = std::span(classes).subspan(std::max(i + 1, last_large / 2));
      if (std::ranges::count(rest, classes[i]) > 1) return i;
    }
    return last_large;
  }

  /// Whether the object merely holds a few large things of different purposes, as a class does.
  bool is_crossroads(Node node) const {
    // What several statics share is better named by its own class.
    if (class_of(graph_, node).name == "java.lang.Class") return true;
    std::uint64_t in_large_children = 0;
    for (const Node child : large_children_.at(node)) {
      if (class_id_of(child) == class_id_of(node)) return false;
      if (bytes(child) >= least_bytes_) in_large_children += bytes(child);
    }
    return in_large_children * 2 >= bytes(node) &&
           !entries_of(graph_.runtime(), address_of(graph_, node), findings_);
  }

  void descend(Node start) {
    const std::vector<Node> line = main_line(start);
    const std::size_t point = pile_on(line);
    for (std::size_t i = 0; i < point; ++i) pass(line[i], line[i + 1]);
    if (point + 1 == line.size() && is_crossroads(line[point])) {
      pass(line[point], kTop);
    } else {
      result_.points.push_back(line[point]);
    }
  }

  void pass(Node node, Node followed) {
    result_.passed.push_back(node);
    for (const Node child : large_children_.at(node)) {
      if (child != followed && bytes(child) >= least_bytes_) starts_.push_back(child);
    }
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  Findings& findings_;
  std::uint64_t least_bytes_;
  std::unordered_map<Node, std::vector<Node>> large_children_;  // largest first
  std::set<Node> cut_short_;
  std::vector<Node> starts_;
  AccumulationPoints result_;
};

}  // namespace

std::uint64_t suspected_bytes(const HeapGraph& graph) {
  const Heap& heap = graph.runtime().heap();
  std::uint64_t bytes = graph.dominator_tree().reachable_bytes();
  const AddressRange permanent = heap.permanent_range();
  for (const HeapRegion& region : heap.regions()) {
    if (permanent.contains(region.start)) bytes -= std::min(bytes, region.used().size());
  }
  return std::max<std::uint64_t>(bytes, 1);
}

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
