#include "analysis/graph/read_edges.hpp"

#include "analysis/graph/object_scan.hpp"
#include "base/memory_room.hpp"
#include "model/link_scanner.hpp"
#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

/// The higher of two peaks: the search for dominators, and the finished tree with what `leaks`
/// builds on it.
std::uint64_t bytes_for_dominators(std::uint64_t objects, std::uint64_t references) {
  constexpr std::uint64_t kInSearch = 12;
  constexpr std::uint64_t kInTree = 30;
  constexpr std::uint64_t kSpare = 64U << 20;
  return std::max(kInSearch * (objects + references), kInTree * objects) + kSpare;
}

/// Ends the reading of references, which then are only counted.
struct NoRoomForEdges : std::exception {};

/// One thread's page of edges in the making.
class PageOfEdges {
 public:
  PageOfEdges(const HeapGraph& graph, Edges& edges, std::uint64_t room)
      : index_(graph.index()), edges_(edges), room_(room), scanner_(graph.link_maps()) {}

  void add(const ObjectBatch& batch) {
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
      throw InputError(FindingKind::too_many_references,
                       "some neighbouring arrays hold more than 2^32 references, which is the "
                       "limit for retained sizes; `histogram` and `paths` still work");
    }
    edges_.set_page(batch.first / kIdsInPage, bounds_, targets_);
    bounds_.resize(1);
    targets_.clear();
  }

 private:
  /// Many at a time, so that the cache misses overlap.
  void look_up_pending() {
    const std::size_t known = targets_.size();
    if (bytes_for_dominators(index_.size(), edges_.size() + known + waiting_) > room_)
      throw NoRoomForEdges();
    targets_.resize(known + waiting_);
    for (std::size_t i = 0; i < waiting_; ++i) targets_[known + i] = index_.find(pending_[i]);
    waiting_ = 0;
  }

  const ObjectIndex& index_;
  Edges& edges_;
  std::uint64_t room_;
  LinkScanner scanner_;
  std::vector<std::uint32_t> bounds_{0};
  std::vector<ObjectId> targets_;
  std::size_t waiting_ = 0;
  std::array<Address, 128> pending_;
};

std::uint64_t count_references(const HeapGraph& graph) {
  std::vector<LinkScanner> scanners(scan_workers(graph), LinkScanner(graph.link_maps()));
  std::atomic<std::uint64_t> total = 0;
  scan_objects(graph, "counting references", [&](const ObjectBatch& batch) {
    std::uint64_t count = 0;
    for (const HeapObject& object : batch.objects) {
      if (object.bytes == 0) continue;
      scanners[batch.worker].scan(
          object, [&](const Link& link) { count += link.strength == Strength::strong; });
    }
    total += count;
  });
  return total;
}

}  // namespace

void read_edges(const HeapGraph& graph, Edges& edges) {
  const MemoryRoom room = memory_room();
  std::uint64_t references = 0;
  try {
    std::vector<PageOfEdges> pages(scan_workers(graph), PageOfEdges(graph, edges, room.bytes));
    scan_objects(graph, "reading references",
                 [&](const ObjectBatch& batch) { pages[batch.worker].add(batch); });
    references = edges.size();
  } catch (const NoRoomForEdges&) {
    references = count_references(graph);
  }
  const std::uint32_t objects = graph.index().size();
  room.require(bytes_for_dominators(objects, references),
               fmt::format("the graph of {} and {}", counted(objects, "object"),
                           counted(references, "reference")));
  graph.options().log("read {} references", references);
}

}  // namespace vmcore
