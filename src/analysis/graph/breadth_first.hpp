#pragma once

#include <deque>

#include "analysis/graph/object_scan.hpp"
#include "model/link_scanner.hpp"
#include "vmcore/analysis/graph/paths.hpp"

namespace vmcore {

/// A search outward from roots over strong references, which remembers how it got to each object.
class BreadthFirst {
 public:
  explicit BreadthFirst(const HeapGraph& graph);

  /// Adds the strong roots that `chosen` accepts, the most informative first.
  void start_at(bool (*chosen)(const Root&));

  /// Goes on until `is_done()`, or all is reached. `on_link(holder, target, is_new)` sees each
  /// reference by the ids of its ends.
  template <class IsDone, class OnLink>
  void run(const IsDone& is_done, const OnLink& on_link) {
    constexpr std::size_t kAtOnce = 64;
    std::array<Address, kAtOnce> addresses;
    std::array<HeapObject, kAtOnce> objects;
    while (!queue_.empty() && !is_done()) {
      std::size_t count = 0;
      for (; count < kAtOnce && !queue_.empty(); queue_.pop_front())
        addresses[count++] = queue_.front();
      links_.decode(std::span(addresses).first(count), objects);
      for (const HeapObject& object : std::span(objects).first(count)) {
        if (object.bytes == 0) continue;
        const ObjectId holder = index_.find(object.address);
        scanner_.scan(object, [&](const Link& link) {
          if (link.strength != Strength::strong) return;
          const ObjectId target = index_.find(link.target);
          if (target == kNoObject) [[unlikely]] {
            dangling_ = link.target;
            return;
          }
          on_link(holder, target, reach(target, link.target, holder + 1));
        });
      }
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

  bool reach(ObjectId id, Address address, std::uint32_t from) {
    if (has_reached(id)) return false;
    came_from_[id] = from;
    queue_.push_back(address);
    return true;
  }
  void note_progress(std::size_t objects);

  LinkScanner scanner_;
  const HeapGraph& graph_;
  const ObjectIndex& index_;
  const ObjectLinks& links_;
  FlatArray<std::uint32_t> came_from_;  // the holder's id plus one
  std::unordered_map<ObjectId, const Root*> roots_;
  std::deque<Address> queue_;
  Address dangling_;
  ProgressBar bar_;
  std::size_t unreported_ = 0;
};

/// One shortest strong path to each of `objects`; without steps where there is none. A path from a
/// thread's stack is the last resort: a frame that works on a leaking collection is not what keeps
/// it.
std::vector<Path> lasting_paths(const HeapGraph& graph, std::span<const Address> objects);

}  // namespace vmcore
