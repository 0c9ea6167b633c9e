#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "query/context.hpp"

namespace vmcore::query {

/// By ClassId: whether a table has its instances.
using ClassSet = std::vector<std::uint8_t>;

/// The instances in address order, from a walk on every thread. Nothing if there are too many to
/// keep.
std::optional<std::vector<HeapObject>> list_few_instances(Context& context,
                                                          const ClassSet& classes);

/// Hands out instances in address order while a thread of its own walks the heap a little ahead.
class InstanceStream final : private ObjectSink {
 public:
  InstanceStream(Context& context, const ClassSet& classes);
  ~InstanceStream() override;

  /// Valid until the next call; empty at the end.
  std::span<const HeapObject> next_batch();

 private:
  // A walk on one thread never starts over.
  void begin(unsigned /*workers*/) override {}
  void take(unsigned worker, std::span<const HeapObject> objects) override;
  void walk();
  void hand_over();

  Context& context_;
  const ClassSet& classes_;
  std::vector<HeapObject> filling_;
  std::vector<HeapObject> reading_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::vector<HeapObject>> ready_;
  bool is_finished_ = false;
  std::atomic<bool> is_abandoned_ = false;
  std::exception_ptr failure_;
  std::thread walker_;
};

}  // namespace vmcore::query
