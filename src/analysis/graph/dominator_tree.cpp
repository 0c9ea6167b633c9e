#include "analysis/graph/dominator_tree.hpp"

#include "analysis/graph/object_scan.hpp"
#include "analysis/graph/read_edges.hpp"
#include "model/link_scanner.hpp"

namespace vmcore {
namespace {

ImmediateDominators link_dominators(const HeapGraph& graph) {
  std::vector<ObjectId> roots;
  for (const Root& root : graph.possible_roots()) {
    if (root.strength == Strength::strong && !root.in_heap)
      roots.push_back(graph.index().find(root.object));
  }
  Edges edges(graph.index().size());
  read_edges(graph, edges);
  return find_immediate_dominators(edges, roots, graph.options().jobs, graph.options().progress);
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
