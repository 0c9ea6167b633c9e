#pragma once

#include <algorithm>
#include <vector>

#include "vmcore/model/heap.hpp"

namespace vmcore::python {

/// Collects the instances of some classes from a walk, then hands them out. They stay in the walk's
/// batches, since one growing array and its sort would cost more than the walk.
class Instances final : public ObjectSink {
 public:
  /// A HeapObject without its size, since there may be hundreds of millions.
  struct [[gnu::packed]] Instance {
    std::uint64_t address;
    ClassId class_id;
  };

  /// `wanted` is 0 or 1 for each ClassId.
  explicit Instances(std::vector<std::uint8_t> wanted) : wanted_(std::move(wanted)) {}

  void collect(const Heap& heap, unsigned jobs, Findings& findings) {
    heap.walk(*this, jobs, findings);
    for (std::vector<Batch>& part : by_worker_) std::ranges::move(part, std::back_inserter(left_));
    std::ranges::sort(left_, std::greater(),
                      [](const Batch& each) { return each.front().address; });
  }

  /// Null at the end. It lasts until the next call.
  const Instance* next() {
    if (!left_.empty() && taken_ == left_.back().size()) {
      left_.pop_back();
      taken_ = 0;
    }
    return left_.empty() ? nullptr : &left_.back()[taken_++];
  }

  /// One that comes a few calls later, or null.
  Address soon() const {
    constexpr std::size_t kAhead = 3;
    const bool is_known = !left_.empty() && taken_ + kAhead < left_.back().size();
    return is_known ? Address(left_.back()[taken_ + kAhead].address) : Address();
  }

 private:
  using Batch = std::vector<Instance>;

  void begin(unsigned workers) override {
    by_worker_.assign(workers, {});
    scratch_.resize(workers);
  }

  void take(unsigned worker, std::span<const HeapObject> objects) override {
    // Without a branch, which mixed classes would mislead.
    Batch& found = scratch_[worker];
    found.resize(std::max(found.size(), objects.size()));
    Instance* end = found.data();
    for (const HeapObject& each : objects) {
      *end = {each.address.value(), each.class_id};
      end += wanted_[each.class_id];
    }
    if (end != found.data()) by_worker_[worker].emplace_back(found.data(), end);
  }

  std::vector<std::uint8_t> wanted_;
  std::vector<std::vector<Batch>> by_worker_;
  std::vector<Batch> scratch_;
  std::vector<Batch> left_;  // the lowest addresses last
  std::size_t taken_ = 0;
};

}  // namespace vmcore::python
