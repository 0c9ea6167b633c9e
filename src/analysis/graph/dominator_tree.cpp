#include "analysis/graph/dominator_tree.hpp"

#include "analysis/graph/object_scan.hpp"
#include "model/link_scanner.hpp"

namespace vmcore {
namespace {

/// One thread's page of edges in the making.
class PageOfEdges {
 public:
  explicit PageOfEdges(const HeapGraph& graph)
      : index_(graph.index()), scanner_(graph.link_maps()) {}

  void add(const ObjectBatch& batch, Edges& edges) {
    for (const HeapObject& object : batch.objects) {
      if (object.bytes != 0) {
        scanner_.scan(object, [&](const Link& link) {
          if (link.strength != Strength::strong) return;
          index_.prefetch(link.target);
          pending_[waiting_] = link.target;
          if (++waiting_ == pending_.size()) look_up_pending();
        });
      }
      bounds_.push_back(targets_.size() + waiting_);
    }
    if (!batch.ends_page) return;
    look_up_pending();
    if (targets_.size() > kMostObjects) {
      throw InputError("too_many_references",
                       "some neighbouring arrays hold more than 2^32 references, which is the "
                       "limit for retained sizes; `histogram` and `paths` have none");
    }
    edges.set_page(batch.first / kIdsInPage, bounds_, targets_);
    bounds_.resize(1);
    targets_.clear();
  }

 private:
  /// Many at a time, so that the cache misses overlap.
  void look_up_pending() {
    const std::size_t known = targets_.size();
    targets_.resize(known + waiting_);
    for (std::size_t i = 0; i < waiting_; ++i) targets_[known + i] = index_.find(pending_[i]);
    waiting_ = 0;
  }

  const ObjectIndex& index_;
  LinkScanner scanner_;
  std::vector<std::uint32_t> bounds_{0};
  std::vector<ObjectId> targets_;
  std::size_t waiting_ = 0;
  std::array<Address, 128> pending_;
};

ImmediateDominators link_dominators(const HeapGraph& graph) {
  std::vector<ObjectId> roots;
  for (const Root& root : graph.possible_roots()) {
    if (root.strength == Strength::strong && !root.in_heap)
      roots.push_back(graph.index().find(root.object));
  }
  Edges edges(graph.index().size());
  {
    std::vector<PageOfEdges> pages(scan_workers(graph), PageOfEdges(graph));
    scan_objects(graph, "reading references",
                 [&](const ObjectBatch& batch) { pages[batch.worker].add(batch, edges); });
  }
  graph.options().log("read the references");
  return find_immediate_dominators(edges, roots, graph.options().progress);
}

void explain_dangling(const HeapGraph& graph, ObjectId holder, Findings& findings) {
  const ObjectIndex& index = graph.index();
  Address example;
  LinkScanner(graph.link_maps())
      .scan(object_at(graph, index.address_of(holder)), [&](const Link& link) {
        if (index.find(link.target) == kNoObject) example = link.target;
      });
  note_dangling_references(findings, example);
}

}  // namespace

DominatorTree::DominatorTree(const HeapGraph& graph, Findings& findings)
    : links_(link_dominators(graph)), nodes_(std::size_t{last()} + 1) {
  graph.options().log("found the dominators of {} objects", last());
  if (links_.dangling != kNoObject) explain_dangling(graph, links_.dangling, findings);
  scan_objects(graph, "adding up sizes", [&](const ObjectBatch& batch) {
    ObjectId id = batch.first;
    for (const HeapObject& object : batch.objects) {
      if (const Order order = order_of(id); order != kTop) {
        Node& node = nodes_[order];
        node.retained_bytes = object.bytes;
        node.id = id;
        node.class_id = object.class_id;
      }
      ++id;
    }
  });
  for (Order order = last(); order != kTop; --order)
    nodes_[dominator(order)].retained_bytes += nodes_[order].retained_bytes;
  graph.options().log("{} bytes are strongly reachable", reachable_bytes());
}

Retainer retainer_at(const HeapGraph& graph, Order order) {
  const DominatorTree::Node& node = graph.dominator_tree()[order];
  const HeapObject object = object_at(graph, graph.index().address_of(node.id));
  return {object.address, &graph.runtime().classes()[node.class_id], object.bytes,
          node.retained_bytes, mirrored_class(graph.runtime(), object)};
}

}  // namespace vmcore
