#include "analysis/dominators/dominator_tree.hpp"

#include <deque>

#include "analysis/dominators/retained_sums.hpp"
#include "analysis/dominators/shared_graph.hpp"
#include "analysis/graph/object_scan.hpp"
#include "model/link_scanner.hpp"

namespace vmcore {
namespace {

/// One thread's reading of references.
class ReferenceReader {
 public:
  ReferenceReader(const HeapGraph& graph, ReferrerTable& table)
      : index_(graph.index()), writer_(table), scanner_(graph.link_maps()) {}

  void add(const ObjectBatch& batch) {
    Node holder = node_of(batch.first);
    for (const HeapObject& object : batch.objects) {
      if (object.bytes != 0) {
        scanner_.scan(object, [&](const Link& link) {
          if (link.strength != Strength::strong) return;
          index_.prefetch(link.target);
          targets_[waiting_] = link.target;
          holders_[waiting_] = holder;
          if (++waiting_ == kAtOnce) look_up();
        });
      }
      ++holder;
    }
  }

  /// Returns those that refer to a place where no object is.
  const std::vector<Node>& finish() {
    look_up();
    writer_.flush();
    return dangling_;
  }

 private:
  static constexpr std::size_t kAtOnce = 128;

  /// Many at a time, so that the cache misses overlap.
  void look_up() {
    static_assert(node_of(kNoObject) == kTop);
    std::array<Node, kAtOnce> nodes;
    for (std::size_t i = 0; i < waiting_; ++i)
      writer_.prefetch(nodes[i] = node_of(index_.find(targets_[i])));
    for (std::size_t i = 0; i < waiting_; ++i) {
      if (nodes[i] != kTop) [[likely]] {
        writer_.add({holders_[i], nodes[i]});
      } else if (dangling_.empty() || dangling_.back() != holders_[i]) {
        dangling_.push_back(holders_[i]);
      }
    }
    waiting_ = 0;
  }

  const ObjectIndex& index_;
  ReferrerWriter writer_;
  LinkScanner scanner_;
  std::size_t waiting_ = 0;
  std::array<Address, kAtOnce> targets_;
  std::array<Node, kAtOnce> holders_{};
  std::vector<Node> dangling_;
};

void explain_dangling(const HeapGraph& graph, Node holder, Findings& findings) {
  Address example;
  LinkScanner(graph.link_maps())
      .scan(object_at(graph, address_of(graph, holder)), [&](const Link& link) {
        if (!graph.has_object(link.target)) example = link.target;
      });
  note_dangling_references(findings, example);
}

Dominators read_dominators(const HeapGraph& graph, Findings& findings) {
  const GraphOptions& options = graph.options();
  std::vector<Node> roots;
  for (const Root& root : graph.possible_roots()) {
    if (root.strength == Strength::strong && !root.in_heap)
      roots.push_back(node_of(graph.index().find(root.object)));
  }
  ReferrerTable table(graph.index().size());
  std::deque<ReferenceReader> readers;
  while (readers.size() < scan_workers(graph)) readers.emplace_back(graph, table);
  scan_objects(graph, "reading references",
               [&](const ObjectBatch& batch) { readers[batch.worker].add(batch); });
  std::vector<Node> dangling;
  for (ReferenceReader& reader : readers)
    std::ranges::copy(reader.finish(), std::back_inserter(dangling));
  readers.clear();
  options.log("read the references, {} of them to objects that have others", table.others.size());

  ProgressBar bar(options.progress, "finding dominators", 1);
  bar.advance(0);
  Dominators found = find_dominators(table, roots, options.jobs, options.log);
  options.log("found the dominators");
  std::erase_if(dangling, [&](Node holder) { return found.by_node[holder] == kUnreached; });
  if (!dangling.empty()) explain_dangling(graph, std::ranges::min(dangling), findings);
  return found;
}

RetainedWords add_up_sizes(const HeapGraph& graph, std::span<const Node> dominators) {
  RetainedSums sums(dominators, graph.coverage().used_bytes, graph.options().jobs);
  std::vector<RetainedSums::Adder> adders(scan_workers(graph), RetainedSums::Adder(sums));
  scan_objects(graph, "adding up sizes", [&](const ObjectBatch& batch) {
    RetainedSums::Adder& adder = adders[batch.worker];
    Node node = node_of(batch.first);
    for (const HeapObject& object : batch.objects) {
      if (dominators[node] != kUnreached) adder.add(node, object.bytes);
      ++node;
    }
  });
  for (RetainedSums::Adder& adder : adders) adder.flush();
  return sums.take();
}

}  // namespace

struct DominatorTree::Storage {
  Dominators dominators;
  RetainedWords words;
};

DominatorTree::DominatorTree(const HeapGraph& graph, Findings& findings) {
  const auto storage = std::make_shared<Storage>();
  storage->dominators = read_dominators(graph, findings);
  storage->words = add_up_sizes(graph, storage->dominators.by_node.all());
  arrays_ = {storage->dominators.by_node.all(), storage->words.low.all(), storage->words.high.all(),
             storage->dominators.is_shared.all(), storage->dominators.leads_to_shared.all()};
  storage_ = storage;
  graph.options().log("{} bytes are strongly reachable", reachable_bytes());
}

Node reached_node_at(const HeapGraph& graph, Address object) {
  const Node node = node_of(graph.index().find(object));
  return graph.dominator_tree().is_reached(node) ? node : kTop;
}

Address address_of(const HeapGraph& graph, Node node) {
  return graph.index().address_of(id_of(node));
}

const JavaClass& class_of(const HeapGraph& graph, Node node) {
  return graph.runtime().classes()[object_at(graph, address_of(graph, node)).class_id];
}

Retainer retainer_at(const HeapGraph& graph, Node node) {
  const HeapObject object = object_at(graph, address_of(graph, node));
  return {object.address, &graph.runtime().classes()[object.class_id], object.bytes,
          graph.dominator_tree().retained_bytes(node), mirrored_class(graph.runtime(), object)};
}

}  // namespace vmcore
