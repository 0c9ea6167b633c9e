#pragma once

#include "analysis/dominators/node.hpp"
#include "analysis/graph/object_scan.hpp"
#include "base/flat_queue.hpp"
#include "model/link_scanner.hpp"
#include "vmcore/analysis/graph/paths.hpp"

namespace vmcore {

/// A search outward from roots over strong references, which remembers how it got to each object.
class BreadthFirst {
 public:
  /// It may leave out objects that cannot lead to any of `goals`.
  BreadthFirst(const HeapGraph& graph, std::span<const ObjectId> goals);

  /// Adds the strong roots that `chosen` accepts, the most informative first.
  void start_at(bool (*chosen)(const Root&));

  /// Goes on until `is_done()`, or all is reached. `on_link(holder, target, is_new)` sees each
  /// reference by the ids of its ends.
  template <class IsDone, class OnLink>
  void run(const IsDone& is_done, const OnLink& on_link) {
    std::array<Address, kAtOnce> addresses;
    std::array<HeapObject, kAtOnce> objects;
    while (!queue_.empty() && !is_done()) {
      std::size_t count = 0;
      while (count < kAtOnce && !queue_.empty()) addresses[count++] = queue_.pop();
      links_.decode(std::span(addresses).first(count), objects);
      for (const HeapObject& object : std::span(objects).first(count)) {
        if (object.bytes == 0) continue;
        const ObjectId holder = index_.find(object.address);
        scanner_.scan(object, [&](const Link& link) {
          if (link.strength != Strength::strong) return;
          index_.prefetch(link.target);
          waiting_links_[waiting_] = {holder, link.target};
          if (++waiting_ == waiting_links_.size()) follow_links(on_link);
        });
      }
      follow_links(on_link);
      note_progress(count);
    }
    if (dangling_) note_dangling_references(graph_.link_maps().findings(), dangling_);
  }

  bool has_reached(ObjectId id) const { return came_from_[id] != 0; }
  /// From a root to `id`, which must have been reached.
  std::vector<ObjectId> route_to(ObjectId id) const;
  /// The root that the search started at for this object.
  const Root& root_of(ObjectId id) const { return *roots_.at(id); }

 private:
  static constexpr std::uint32_t kFromRoot = kNoObject;
  static constexpr std::size_t kAtOnce = 64;

  /// Many at a time, so that the cache misses overlap.
  template <class OnLink>
  void follow_links(const OnLink& on_link) {
    std::array<ObjectId, 2 * kAtOnce> targets;
    for (std::size_t i = 0; i < waiting_; ++i) {
      targets[i] = index_.find(waiting_links_[i].second);
      if (targets[i] != kNoObject) load_early(&came_from_[targets[i]]);
    }
    for (std::size_t i = 0; i < waiting_; ++i) {
      const auto [holder, address] = waiting_links_[i];
      if (targets[i] == kNoObject) [[unlikely]] {
        dangling_ = address;
      } else if (may_lead_to_goal(targets[i])) {
        on_link(holder, targets[i], reach(targets[i], address, holder + 1));
      }
    }
    waiting_ = 0;
  }

  bool may_lead_to_goal(ObjectId id) const {
    return worth_a_visit_.size() == 0 || has_bit(worth_a_visit_.all(), node_of(id));
  }

  bool reach(ObjectId id, Address address, std::uint32_t from) {
    if (has_reached(id)) return false;
    came_from_[id] = from;
    queue_.push(address);
    return true;
  }
  void note_progress(std::size_t objects);

  LinkScanner scanner_;
  const HeapGraph& graph_;
  const ObjectIndex& index_;
  const ObjectLinks& links_;
  FlatArray<std::uint64_t> worth_a_visit_;  // a bit for each Node; empty if all are
  FlatArray<std::uint32_t> came_from_;      // the holder's id plus one
  std::unordered_map<ObjectId, const Root*> roots_;
  FlatQueue<Address> queue_;
  std::array<std::pair<ObjectId, Address>, 2 * kAtOnce> waiting_links_;  // holders and targets
  std::size_t waiting_ = 0;
  Address dangling_;
  ProgressBar bar_;
  std::size_t unreported_ = 0;
};

/// One shortest strong path to each of `objects`; without steps where there is none. A path from a
/// thread's stack is the last resort: a frame that works on a leaking collection is not what keeps
/// it.
std::vector<Path> lasting_paths(const HeapGraph& graph, std::span<const Address> objects);

}  // namespace vmcore
